// Loads, stores and atomics, each lane in a texel of its own.
#version 460
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0) writeonly buffer Results { uvec4 results[][3]; };
layout(binding = 1, rgba16_snorm) uniform image1DArray lines;
layout(binding = 2, r11f_g11f_b10f) uniform image3D volume;
layout(binding = 3, rg8i) uniform iimageCube cube;
layout(binding = 4, r32i) uniform iimage2D counters[2];
layout(binding = 5, r32ui) uniform uimage2DMS samples;
layout(binding = 6, r64ui) uniform u64image2D wide;
layout(binding = 7, rgb10_a2) uniform imageBuffer texels;
layout(binding = 8, r32ui) uniform uimageBuffer totals;

void main() {
    if (gl_WorkGroupID != uvec3(0)) return;
    ivec2 p = ivec2(gl_LocalInvocationID);
    int id = int(gl_LocalInvocationIndex);
    imageStore(lines, p, imageLoad(lines, p).wzyx);
    imageStore(volume, p.xyx, imageLoad(volume, p.xyx).yzxw);
    imageStore(cube, ivec3(p, id + 2), imageLoad(cube, ivec3(p, id + 2)).yxzw);
    imageStore(texels, id, imageLoad(texels, id).zxyw);
    results[id][0] = uvec4(
        imageAtomicMin(counters[0], p, -id),
        imageAtomicCompSwap(counters[1], p, imageLoad(counters[1], p).x + p.x, 77),
        imageAtomicAdd(samples, p, p.x, 5u),
        imageAtomicXor(totals, id, 0x55u));
    results[id][1] = uvec4(unpackUint2x32(imageAtomicAdd(wide, p, 0x3ffffffffUL)), 0, 0);
    u64vec4 after = imageLoad(wide, p);
    results[id][2] = uvec4(unpackUint2x32(after.x), unpackUint2x32(after.w));
}
