#version 460
// Composites, layouts, calls and control flow.
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 8) in;
layout(constant_id = 0) const int COUNT = 3;
const uint TWICE = uint(COUNT) * 2u;

struct Item { bool live; mat2x3 frame; ivec2 cells[2]; };
layout(binding = 0, std140, row_major) uniform In { Item items[2]; ivec4 picks; } given;
layout(binding = 1, std430) buffer Out { Item copies[8]; int sums[]; };

const int PRIMES[2][3] = { {2, 3, 5}, {7, 11, 13} };
int calls = COUNT + 1;

int split(inout ivec3 v, out float rest) {
    v.zx = v.xy;
    rest = float(v.y & 7);
    return calls++;
}

void main() {
    int id = int(gl_LocalInvocationIndex), total = 0, scratch[TWICE];
    Item item = given.items[id & 1];
    item.cells[id % 2].yx += given.picks.wz;
    copies[id] = item;

    ivec4 v = given.picks;
    double rest;
    total += split(v.wyx, rest) + int(rest) + v.wzy[id % 3];
    [[unroll]] for (int i = 0; i < scratch.length(); ++i) {
        scratch[i] = PRIMES[i & 1][(i + id) % 3];
        switch (i + id) {
            case 1: total += 1;
            default: total ^= scratch[i]; break;
            case 4: continue;
        }
        do { total -= 3; } while (total > 20 && (total & 1) == 0);
    }
    sums[id] = total + (item.cells == given.items[0].cells ? 1 : sums.length());
}
