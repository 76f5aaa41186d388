// Intel's shuffles and blocks.

/*!
[config]
dimensions: 1
clc_version_min: 20

[test]
kernel_name: lanes
name: lanes
global_size: 64
local_size: 64
arg_in: 1 buffer uint[128] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 \
    27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 \
    51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 \
    75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 \
    99 100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115 116 \
    117 118 119 120 121 122 123 124 125 126 127
arg_out: 0 buffer uint[1] 0
!*/

#define DECLARE __attribute__((overloadable, convergent))
uint DECLARE intel_sub_group_shuffle(uint, uint);
uint DECLARE intel_sub_group_shuffle_xor(uint, uint);
uint DECLARE intel_sub_group_shuffle_up(uint, uint, uint);
uint DECLARE intel_sub_group_shuffle_down(uint, uint, uint);
uint2 DECLARE intel_sub_group_block_read2(const global uint *);
void DECLARE intel_sub_group_block_write2(global uint *, uint2);

kernel void lanes(global uint *out, global uint *numbers) {
    uint lane = get_sub_group_local_id(), size = get_max_sub_group_size();
    uint first = 2 * size * get_sub_group_id();
    uint2 both = intel_sub_group_block_read2(numbers + first) - first;
    bool is_wrong = both.x != lane || both.y != size + lane;
    is_wrong |= intel_sub_group_shuffle(both.y, size - 1 - lane) != 2 * size - 1 - lane;
    is_wrong |= intel_sub_group_shuffle_xor(both.x, 5) != (lane ^ 5);
    is_wrong |= intel_sub_group_shuffle_down(both.x, both.y, 3) != lane + 3;
    is_wrong |= intel_sub_group_shuffle_up(both.x, both.y, 3) != size + lane - 3;
    intel_sub_group_block_write2(numbers + first, both.yx);
    barrier(CLK_GLOBAL_MEM_FENCE);
    *out = work_group_any(is_wrong || numbers[first + size + lane] != lane);
}
