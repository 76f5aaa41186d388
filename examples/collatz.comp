#version 450

// Counts the steps that take each number to 1.
layout(local_size_x = 16) in;
layout(binding = 0) buffer Counts { uint steps[]; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    uint count = 0;
    for (uint n = index + 1; n != 1; count++) {
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    }
    steps[index] = count;
}
