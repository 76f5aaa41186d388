// A variable of the program, and a constant.

/*!
[config]
dimensions: 1
clc_version_min: 20

[test]
kernel_name: advance
name: advance
global_size: 1
arg_in: 1 int 2
arg_out: 0 buffer int[2] 41 17
!*/

global int counters[3] = { 7, 11, 13 };
constant struct { char tag; long3 numbers; } TABLE[2] = { { 1, (long3)(2, 3, 5) }, { 2, (long3)(7, 11, 17) } };

kernel void advance(global int *out, int index) {
    counters[index] += 10;
    out[0] = counters[0] + counters[1] + counters[2];
    out[1] = TABLE[index - 1].numbers.z;
}
