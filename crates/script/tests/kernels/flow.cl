// Control flow with no structure.

/*!
[config]
dimensions: 1
clc_version_min: 12

[test]
kernel_name: tangle
name: tangle
global_size: 12
arg_out: 0 buffer uint[12] 6 21 159 60 807 807 1032 5667 1158 2346 34179 499767

[test]
kernel_name: nest
name: nest
global_size: 8
arg_out: 0 buffer int[8] 0 1 2 3 123 123 123 123

[test]
kernel_name: meet
name: meet
global_size: 80
local_size: 80
arg_in: 1 buffer int[80] NULL
arg_out: 0 buffer int[80] 1 0 0 15 10 6 3 1 0 0 15 10 6 3 1 0 0 15 10 6 3 1 0 0 15 10 6 3 1 0 0 15 \
    10 6 3 1 0 0 15 10 6 3 1 0 0 15 10 6 3 1 0 0 15 10 6 3 1 0 0 15 10 6 3 1 \
    0 0 15 10 6 3 1 0 0 15 10 6 3 1 0 0
!*/

// Three ways into one cycle, which has another inside it.
kernel void tangle(global uint *out) {
    int n = get_global_id(0);
    uint sum = 0;
    if (n & 1) goto b;
    if (n & 2) goto c;
a:  sum = sum * 3 + 1;
b:  sum += 5;
    if (--n < 0) goto done;
    if (n % 3 == 0) goto a;
c:  sum ^= n;
    if (sum & 1) goto b;
    if (++sum % 4 == 1 && n % 2 == 0) goto c;
    goto a;
done:
    out[get_global_id(0)] = sum;
}

int search(int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            if (i * j == 6) return 100 + 10 * i + j;
            if (j > i + 2) break;
        }
    return n;
}

kernel void nest(global int *out) { out[get_global_id(0)] = search(get_global_id(0)); }

// Lanes leave the loop one by one, and must be together again at the barrier.
kernel void meet(global int *out, local int *sums) {
    int own = get_local_id(0), sum = 0;
    for (int step = 0; step < own % 7; step++) sum += step;
    sums[own] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[own] = sums[get_local_size(0) - 1 - own];
}
