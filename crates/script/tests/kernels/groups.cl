// Functions of a workgroup that has a part of a subgroup, and of subgroups of any size.

/*!
[config]
dimensions: 1
clc_version_min: 20

[test]
kernel_name: whole
name: whole
global_size: 70
local_size: 70
arg_out: 0 buffer int[6] 759 22 2 1 0 0

[test]
kernel_name: lanes
name: lanes
global_size: 64
local_size: 64
arg_out: 0 buffer int[1] 0

[test]
kernel_name: copies
name: copies
global_size: 3
local_size: 3
arg_in: 1 buffer int[12] 0 1 2 3 4 5 6 7 8 9 10 11
arg_in: 2 buffer int[4] NULL
arg_out: 0 buffer int[4] 1 4 7 10

[test]
kernel_name: ids
name: ids
global_size: 4 6 2
local_size: 2 3 1
dimensions: 3
global_offset: 100 200 300
arg_out: 0 buffer ulong[6] 100 200 300 103 205 301
!*/

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void whole(global int *out) {
    int own = get_local_id(0), value = own * 7 % 23, before = 0;
    for (int other = 0; other < own; other++) before += other * 7 % 23;
    bool is_wrong = work_group_scan_exclusive_add(value) != before;
    is_wrong |= work_group_scan_inclusive_add((float)value) != before + value;
    int results[] = {
        work_group_reduce_add(value), work_group_reduce_max((long)value), work_group_broadcast(value, 66),
        work_group_any(own == 69) != 0, work_group_all(own != 69), work_group_any(is_wrong),
    };
    if (own < 6) out[own] = results[own];
}

kernel void lanes(global int *out) {
    uint lane = get_sub_group_local_id(), size = get_sub_group_size();
    bool is_wrong = size * get_num_sub_groups() != 64 || get_sub_group_id() * size + lane != get_local_id(0);
    is_wrong |= sub_group_reduce_add(lane) != size * (size - 1) / 2;
    is_wrong |= sub_group_scan_exclusive_add(2u) != 2 * lane;
    is_wrong |= sub_group_broadcast(3 * lane, 5) != 15;
    *out = work_group_any(is_wrong);
}

kernel void copies(global int *out, global const int *in, local int *every_third) {
    event_t event = async_work_group_strided_copy(every_third, in + 1, 4, 3, 0);
    wait_group_events(1, &event);
    event = async_work_group_copy(out, every_third, 4, 0);
    wait_group_events(1, &event);
}

kernel void ids(global ulong *out) {
    for (int axis = 0; axis < 3; axis++) {
        if (get_global_linear_id() == 0) out[axis] = get_global_offset(axis);
        if (get_global_linear_id() == 47 && get_local_linear_id() == 5) out[3 + axis] = get_global_id(axis);
    }
}
