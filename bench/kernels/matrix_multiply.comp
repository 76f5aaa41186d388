#version 450
// C = A * B, in tiles of 64 by 64 through shared memory. Each invocation has 4 by 4 results.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Sizes { uint columns, depth; };

const uint TILE = 64, STEP = 16;
shared float a_tile[STEP][TILE + 1], b_tile[STEP][TILE];

void main() {
    uvec2 own = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * TILE;
    vec4 sums[4] = vec4[](vec4(0), vec4(0), vec4(0), vec4(0));
    for (uint start = 0; start < depth; start += STEP) {
        for (uint i = 0; i < 4; i++) {
            a_tile[own.x][own.y + 16 * i] = a[(corner.y + own.y + 16 * i) * depth + start + own.x];
            b_tile[own.y][own.x + 16 * i] = b[(start + own.y) * columns + corner.x + own.x + 16 * i];
        }
        barrier();
        for (uint k = 0; k < STEP; k++) {
            vec4 row;
            for (uint j = 0; j < 4; j++) row[j] = b_tile[k][4 * own.x + j];
            for (uint i = 0; i < 4; i++) sums[i] += a_tile[k][4 * own.y + i] * row;
        }
        barrier();
    }
    for (uint i = 0; i < 4; i++)
        for (uint j = 0; j < 4; j++)
            c[(corner.y + 4 * own.y + i) * columns + corner.x + 4 * own.x + j] = sums[i][j];
}
