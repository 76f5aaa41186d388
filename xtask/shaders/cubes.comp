// The code projects directions and their gradients to a face; the hardware does the rest.
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Results { vec4 results[][6]; };
layout(binding = 1) uniform samplerCube cube;
layout(binding = 2) uniform samplerCubeArray cubes;
layout(binding = 3) uniform samplerCubeShadow shadow;

void main() {
    uint id = gl_GlobalInvocationID.x, n = 0;
    vec4 p = vec4(uvec4(37, 91, 53, 11) * id % 127) / 61.0 - vec4(1.013, 0.987, 1.041, 0.2);
    results[id][n++] = textureLod(cube, p.xyz, p.w);
    results[id][n++] = textureLod(cubes, p, 0.0);
    results[id][n++] = textureGrad(cube, p.xyz, p.yzx / 2.0, p.zxw / 3.0);
    results[id][n++] = textureGather(cubes, p, 1);
    results[id][n++] = textureGather(shadow, p.xyz, p.w);
    results[id][n++] = textureLod(cubes, vec4(p.zxy, -p.w), 1.0);
}
