// Generic pointers whose space is known only at run time.

/*!
[config]
dimensions: 1
clc_version_min: 20

[test]
kernel_name: spaces
name: spaces
global_size: 4
arg_out: 0 buffer int[20] 7 1 1 0 1 17 2 1 0 1 27 4 1 0 1 3 0 0 1 0

[test]
kernel_name: kept
name: kept
global_size: 1
arg_out: 0 buffer int[6] 5 6 107 3 4 5

[test]
kernel_name: counts
name: counts
global_size: 70
local_size: 70
arg_out: 0 buffer int[4] 35 35 69 0
[test]
kernel_name: list
name: list
global_size: 1
arg_out: 0 buffer int[6] 12 1 0 -4 2 0
!*/

kernel void spaces(global int *out) {
    local int shared[4];
    int own = get_global_id(0), mine[2] = { 0, 0 };
    global int *row = out + 5 * own;
    row[0] = own;
    int *pointer = own == 0 ? (int *)row : own == 1 ? (int *)shared : own == 2 ? (int *)mine : 0;
    if (pointer) *pointer = 10 * own + 7, row[0] = own == 1 ? shared[0] : own == 2 ? mine[0] : row[0];
    row[1] = (to_global(pointer) != 0) + 2 * (to_local(pointer) != 0) + 4 * (to_private(pointer) != 0);
    row[2] = pointer ? pointer + 1 - pointer : 0;
    row[3] = (local int *)pointer == 0;
    row[4] = pointer && pointer + 1 > pointer;
}

// Pointers go through memory, and come back.
kernel void kept(global int *out) {
    local int shared[2];
    int *local table[3];
    int mine[2] = { 100, 0 };
    table[0] = out + 1, table[1] = shared + 1, table[2] = mine + 1;
    shared[0] = 0, out[0] = 0;
    for (volatile int at = 0; at < 3; at++) table[at][-1] += 5 + at;
    out[1] = shared[0], out[2] = mine[0];
    int *end = &mine[out[0] - 3];
    end[-1] = 3, out[3] = mine[1];
    int *first = mine, **indirect = &first;
    **indirect = 4, out[4] = mine[0], out[5] = 5;
}

kernel void counts(global int *out) {
    local int shared, most;
    int own = get_local_id(0);
    shared = most = out[0] = 0, out[3] = 70;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    atomic_fetch_add(own & 1 ? (atomic_int *)out : (atomic_int *)&shared, 1);
    atomic_max(&most, own), atomic_dec(out + 3);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[1] = shared, out[2] = most;
}

typedef struct Node { struct Node *next; int value; } Node;
constant char TINY[3] = { 1, 2, 3 }, ALIGNED[4] __attribute__((aligned(256))) = { 1, 2, 3, 4 };

inline int total(Node *node) { return node->value + (node->next ? node->next->value : 0); }

// It has no private memory for its pointers to reach.
kernel void list(global int *out) {
    local Node first, second;
    first.next = &second, first.value = 5, second.next = 0, second.value = 7;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    out[0] = total(&first);
    int4 signs = (int4)(1, -out[0], 3, 4);
    out[1] = any(signs), out[2] = all(signs), out[3] = 3;
    atomic_fetch_min_explicit((atomic_int *)out + 3, -4, memory_order_relaxed);
    out[4] = TINY[get_fence((int *)&first.value)], out[5] = (ulong)ALIGNED % 256;
}
