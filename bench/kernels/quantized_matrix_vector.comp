#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// A workgroup for each row. A block has 32 weights of 4 bits, and a scale that is a half.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Weights { uvec4 weights[]; };
layout(binding = 1) readonly buffer Scales { uint scales[]; };
layout(binding = 2) readonly buffer Vector { vec4 x[]; };
layout(binding = 3) writeonly buffer Result { float y[]; };
layout(push_constant) uniform Sizes { uint blocks; };

vec4 nibbles(uint word) {
    return vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 15u) - 8.0;
}

void main() {
    float sum = 0.0;
    for (uint block = gl_LocalInvocationID.x; block < blocks; block += 32) {
        uint at = gl_WorkGroupID.x * blocks + block;
        uvec4 words = weights[at];
        float part = 0.0;
        for (uint i = 0; i < 4; i++) {
            part += dot(nibbles(words[i]), x[8 * block + i]);
            part += dot(nibbles(words[i] >> 4), x[8 * block + 4 + i]);
        }
        sum += part * unpackHalf2x16(scales[at / 2])[at % 2];
    }
    sum = subgroupAdd(sum);
    if (subgroupElect()) y[gl_WorkGroupID.x] = sum;
}
