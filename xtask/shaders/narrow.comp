// Coordinates and results of 16 bits, and residency.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_ARB_sparse_texture2 : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Results { vec4 results[][5]; };
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerBuffer texels;

void main() {
    uint id = gl_GlobalInvocationID.x, n = 0;
    f16vec4 p = f16vec4(uvec4(37, 91, 53, 11) * id % 128) / 64.0hf - 0.4921875hf;
    results[id][n++] = f16vec4(textureLod(volume, p.xyz, p.w)) * 2.0hf;
    results[id][n++] = textureGrad(volume, p.xyz, p.yzw, p.wxy);
    results[id][n++] = texelFetch(plane, i16vec2(id % 2, id / 2 % 2), 0);
    results[id][n++] = f16vec4(texelFetch(texels, int(id % 4))) * 2.0hf;
    vec4 texel;
    bool is_resident = sparseTexelsResidentARB(sparseTextureLodARB(plane, p.xy, p.z, texel));
    results[id][n++] = is_resident ? texel : vec4(-1.0);
}
