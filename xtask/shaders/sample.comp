// Explicit levels and gradients, offsets and comparisons, with every kind of sampled image.
#version 460
#extension GL_ARB_sparse_texture_clamp : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Results { vec4 results[][18]; };
layout(binding = 1) uniform sampler1D line;
layout(binding = 2) uniform sampler1DArray lines;
layout(binding = 3) uniform sampler2D planes[3];
layout(binding = 4) uniform sampler2DArray layers;
layout(binding = 5) uniform sampler3D volume;
layout(binding = 6) uniform sampler2DShadow shadow;
layout(binding = 7) uniform sampler2DArrayShadow shadows;
layout(binding = 8) uniform usampler2D integers;
layout(set = 1, binding = 0) uniform texture2D apart[2];
layout(set = 1, binding = 1) uniform sampler samplers[2];

void main() {
    uint id = gl_GlobalInvocationID.x, n = 0;
    vec4 p = vec4(uvec4(37, 91, 53, 11) * id % 128) / 64.0 - 0.4921875;
    vec3 dx = p.yzx / 4.0, dy = p.wxy / 8.0;
    results[id][n++] = textureLodOffset(line, p.x, p.y, -3);
    results[id][n++] = textureGrad(lines, vec2(p.x, 3.0 * p.y), dx.x, dy.x);
    results[id][n++] = textureLod(planes[0], p.xy, 2.0 * p.z);
    results[id][n++] = textureLod(planes[1], p.xy, 0.0);
    results[id][n++] = textureGradOffset(planes[2], p.xy, dx.xy, dy.xy, ivec2(-2, 5));
    results[id][n++] = textureGradClampARB(planes[2], p.xy, dx.xy, dy.xy, p.w);
    results[id][n++] = textureLod(layers, vec3(p.xy, 3.0 * p.z), p.w);
    results[id][n++] = textureGradOffset(volume, p.xyz, dx, dy, ivec3(1, -2, 3));
    results[id][n++] = textureProjLod(planes[0], vec3(p.xy, 2.0), 1.0);
    results[id][n++] = vec4(textureLodOffset(shadow, p.xyz, p.w, ivec2(1, -1)));
    results[id][n++] = vec4(textureGrad(shadows, p, dx.xy, dy.xy));
    results[id][n++] = vec4(textureLod(integers, p.xy, p.z));
    results[id][n++] = textureLod(sampler2D(apart[1], samplers[0]), p.xy, p.z);
    results[id][n++] = textureLod(sampler2D(apart[0], samplers[1]), p.xy, p.z);
    results[id][n++] = textureGather(planes[1], p.xy, 2);
    results[id][n++] = textureGatherOffset(layers, p.xyz, ivec2(id % 5, -3), 1);
    results[id][n++] = textureGatherOffset(shadow, p.xy, p.z, ivec2(2, 1));
    results[id][n++] = vec4(textureGather(integers, p.xy));
}
