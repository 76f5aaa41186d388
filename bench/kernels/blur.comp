#version 450
// A Gaussian blur of 7 by 7, in two directions, over a tile in shared memory.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Input { float image[]; };
layout(binding = 1) writeonly buffer Output { float blurred[]; };
layout(push_constant) uniform Sizes { ivec2 size; };

const int RADIUS = 3, SIDE = 16 + 2 * RADIUS;
const float WEIGHTS[4] = float[](0.3125, 0.234375, 0.09375, 0.015625);
shared float tile[SIDE][SIDE], across[SIDE][16];

void main() {
    ivec2 corner = 16 * ivec2(gl_WorkGroupID.xy), own = ivec2(gl_LocalInvocationID.xy);
    for (int i = int(gl_LocalInvocationIndex); i < SIDE * SIDE; i += 256) {
        ivec2 at = clamp(corner + ivec2(i % SIDE, i / SIDE) - RADIUS, ivec2(0), size - 1);
        tile[i / SIDE][i % SIDE] = image[at.y * size.x + at.x];
    }
    barrier();
    for (int row = own.y; row < SIDE; row += 16) {
        float sum = 0.0;
        for (int i = -RADIUS; i <= RADIUS; i++) sum += WEIGHTS[abs(i)] * tile[row][own.x + RADIUS + i];
        across[row][own.x] = sum;
    }
    barrier();
    float sum = 0.0;
    for (int i = -RADIUS; i <= RADIUS; i++) sum += WEIGHTS[abs(i)] * across[own.y + RADIUS + i][own.x];
    ivec2 at = corner + own;
    if (all(lessThan(at, size))) blurred[at.y * size.x + at.x] = sum;
}
