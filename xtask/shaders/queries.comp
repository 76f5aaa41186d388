// ACO reads sizes from the descriptors' own fields.
#version 460
layout(local_size_x = 2) in;
layout(binding = 0) writeonly buffer Results { ivec4 results[][9]; };
layout(binding = 1) uniform sampler1DArray lines;
layout(binding = 2) uniform sampler2DArray layers;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform samplerCubeArray cubes;
layout(binding = 5) uniform sampler2DMSArray samples;
layout(binding = 6) uniform samplerBuffer texels;
layout(binding = 7, rgba8) uniform image2D plane;
layout(binding = 8, r32f) uniform imageCubeArray faces;

void main() {
    uint id = gl_GlobalInvocationID.x, n = 0;
    int level = min(int(id), textureQueryLevels(layers) - 1);
    results[id][n++] = ivec4(textureSize(lines, 0), textureQueryLevels(lines), 0);
    results[id][n++] = ivec4(textureSize(layers, level), level);
    results[id][n++] = ivec4(textureSize(volume, 0), textureQueryLevels(volume));
    results[id][n++] = ivec4(textureSize(cubes, 0), textureQueryLevels(cubes));
    results[id][n++] = ivec4(textureSize(samples), textureSamples(samples));
    results[id][n++] = ivec4(textureSize(texels), imageSize(plane), 0);
    results[id][n++] = ivec4(imageSize(faces), 0);
    results[id][n++] = floatBitsToInt(texelFetch(samples, ivec3(1, id, 0), int(id)));
    results[id][n++] = floatBitsToInt(texelFetchOffset(layers, ivec3(id), level, ivec2(1, 0)));
}
