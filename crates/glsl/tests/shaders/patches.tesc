#version 460

layout(vertices = 3) out;
layout(location = 0) in vec3 normals[];
layout(location = 0) out vec3 copies[];
layout(location = 1) patch out float area;

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    copies[gl_InvocationID] = normals[gl_PatchVerticesIn - 1];
    barrier();
    area = length(cross(copies[0], copies[1]));
    gl_TessLevelOuter = float[](area, area, area, 1.0);
}
