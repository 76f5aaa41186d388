// Conversions in each rounding mode, functions of vectors, and layouts.

/*!
[config]
dimensions: 1
clc_version_min: 12

[test]
kernel_name: to_integers
name: to_integers
global_size: 1
arg_in: 1 float 2.5
arg_in: 2 float -1e20
arg_in: 3 int -300
arg_out: 0 buffer long[14] 2 3 -3 -2 -128 0 -9223372036854775808 9223372036854775807 0 0 127 0 \
    65535 2147483647

[test]
kernel_name: to_floats
name: to_floats
global_size: 1
arg_in: 1 int 16777217
arg_in: 2 double 1e-50
arg_in: 3 ulong 18446744073709551615
arg_out: 0 buffer uint[15] 1266679808 1266679809 3414163457 3414163456 1 0 2147483649 1602224127 \
    1602224128 2139095039 15361 15360 31743 2147483649 1065353215

[test]
kernel_name: vectors
name: vectors
global_size: 1
arg_in: 1 float 1e30
arg_out: 0 buffer float[11] 5 0.6 0.8 5 0 -1 1 7 -2 -1 4 tolerance 3 ulp

[test]
kernel_name: layouts
name: layouts
global_size: 1
arg_in: 1 char 3
arg_in: 2 uint4 5 0 4294967295 9
arg_in: 3 buffer uchar[16] 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15
arg_out: 0 buffer uint[7] 67305985 185207048 1798 16909060 5 12 3

[test]
kernel_name: edges
name: edges
global_size: 1
arg_in: 1 double 1e300
arg_in: 2 ulong 578437695752307201
arg_out: 0 buffer uint[2] 31743 84148994
!*/

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void to_integers(global long *out, float tie, float huge, int whole) {
    *out++ = convert_int_rte(tie), *out++ = convert_int_rtp(tie);
    *out++ = convert_long_rtn(-tie), *out++ = convert_short_rtz(-tie);
    *out++ = convert_char_sat(huge), *out++ = convert_ulong_sat(huge);
    *out++ = convert_long_sat(huge), *out++ = convert_long_sat(-huge);
    *out++ = convert_long_sat(sqrt(huge)), *out++ = convert_uint_sat(whole);
    *out++ = convert_char_sat((uint)whole), *out++ = convert_uchar_sat((char)whole);
    *out++ = convert_ushort_sat(whole * whole), *out++ = convert_int_sat((uint)whole);
}

kernel void to_floats(global float *out, int odd, double tiny, ulong greatest) {
    *out++ = convert_float_rtz(odd), *out++ = convert_float_rtp(odd);
    *out++ = convert_float_rtn(-odd), *out++ = convert_float_rtp(-odd);
    *out++ = convert_float_rtp(tiny), *out++ = convert_float_rtz(tiny), *out++ = convert_float_rtn(-tiny);
    *out++ = convert_float_rtz(greatest), *out++ = convert_float_rtp(greatest);
    *out++ = convert_float_rtz(1 / tiny);
    out[0] = out[1] = out[2] = 0;
    vstore_half_rtp(1 + 1.0 / odd, 0, (global half *)out++);
    vstore_half_rtn(1 + 1.0 / odd, 0, (global half *)out++);
    vstore_half_rtz((float)odd, 0, (global half *)out++);
    *out++ = nextafter((float)tiny, -1.0f), *out++ = nextafter(1.0f, (float)tiny);
}

kernel void vectors(global float *out, float large) {
    float2 sides = (float2)(3, 4);
    *out++ = length(sides * large) / large;
    vstore2(normalize(sides * large), 0, out), out += 2;
    *out++ = distance(sides / large, (float2)0) * large;
    vstore2(normalize((float2)(1, -large * large)), 0, out), out += 2;
    vstore2(select((float2)(1, 2), (float2)(6, 7), (int2)(1, -(large > 0))), 0, out), out += 2;
    *out++ = cross((float4)(0, 1, 0, 0), (float4)(0, 0, -2, large)).x;
    int quotient;
    *out++ = remquo(7.0f, large > 0 ? 2.0f : 3.0f, &quotient), *out++ = quotient;
}

typedef struct __attribute__((packed)) { char tag; uint number; } Packed;
typedef struct { char first; uint numbers[2]; } Padded;

uint change(Padded copy) { return copy.numbers[1] += 3; }

kernel void layouts(global uint *out, char small, uint4 wide, global Packed *packed) {
    local Packed shared[2];
    out[0] = packed[0].number;
    out[1] = ((global Packed *)((global char *)packed + 7))->number;
    out[2] = packed[1].number & 0xffff;
    shared[wide.y].number = 0x01020304;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[3] = shared[0].number;
    Padded original = { small, { wide.x, wide.w } }, other = original;
    out[4] = other.numbers[0], out[5] = change(other), out[6] = other.numbers[1] - 2 * other.first;
}

typedef struct __attribute__((packed)) { char first; uint straddling; } Askew;
typedef union { ulong whole; Askew parts; } Both;

kernel void edges(global uint *out, double huge, Both both) {
    out[0] = 0;
    vstore_half_rtz(huge, 0, (global half *)out);
    out[1] = both.parts.straddling;
}
