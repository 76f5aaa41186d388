// Levels of detail from the neighbours in a quad.
#version 460
#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 64) in;
layout(derivative_group_linearNV) in;
layout(binding = 0) writeonly buffer Results { vec4 results[][5]; };
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;

void main() {
    uint id = gl_GlobalInvocationID.x, n = 0;
    vec3 p = vec3(uvec3(17, 9, 13) * id % 127) / 61.0 - vec3(1.013, 0.987, 1.041);
    results[id][n++] = texture(plane, p.xy);
    results[id][n++] = textureOffset(plane, p.xy, ivec2(1, -2), p.z);
    results[id][n++] = texture(volume, p);
    results[id][n++] = texture(cube, p);
    results[id][n++] = textureQueryLod(plane, p.xy).xyxy;
}
