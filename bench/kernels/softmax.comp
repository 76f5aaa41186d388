#version 450
// A workgroup for each row, with reductions through shared memory.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { float x[]; };
layout(binding = 1) writeonly buffer Output { float y[]; };
layout(push_constant) uniform Sizes { uint width; };

shared float parts[128];

float combined(float own, bool is_maximum) {
    uint id = gl_LocalInvocationID.x;
    parts[id] = own;
    barrier();
    for (uint distance = 64; distance > 0; distance /= 2) {
        if (id < distance) {
            float other = parts[id + distance];
            parts[id] = is_maximum ? max(parts[id], other) : parts[id] + other;
        }
        barrier();
    }
    float whole = parts[0];
    barrier();
    return whole;
}

void main() {
    uint first = gl_WorkGroupID.x * width, id = gl_LocalInvocationID.x;
    float largest = -3e38, sum = 0.0;
    for (uint i = id; i < width; i += 128) largest = max(largest, x[first + i]);
    largest = combined(largest, true);
    for (uint i = id; i < width; i += 128) sum += exp(x[first + i] - largest);
    sum = combined(sum, false);
    for (uint i = id; i < width; i += 128) y[first + i] = exp(x[first + i] - largest) / sum;
}
