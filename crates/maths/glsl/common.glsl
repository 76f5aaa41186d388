#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
// What differs between singles and doubles. Every operation here is exact or rounded once.

#if BITS == 32
#define T float
#define Pair vec2
#define Bits uint
#define to_bits floatBitsToUint
#define from_bits uintBitsToFloat
#define BY_WIDTH(single, wide) single
const Pair PI = Pair(3.14159274, -8.74227766e-08);
const Pair LN_2 = Pair(0.693147182, -1.90465421e-09);
const Pair LN_10 = Pair(2.30258512, -3.19754356e-08);
const Pair LOG2_E = Pair(1.44269502, 1.92596303e-08);
const Pair LOG10_E = Pair(0.434294492, -1.010305e-08);
const Pair TWO_THIRDS = Pair(0.666666687, -1.98682155e-08);
const Pair LN_ROOT_TAU = Pair(0.918938518, 1.56341766e-08);
const T PI_REST = -3.43024902e-15;
#else
#define T double
#define Pair dvec2
#define Bits uint64_t
#define to_bits doubleBitsToUint64
#define from_bits uint64BitsToDouble
#define BY_WIDTH(single, wide) wide
const Pair PI = Pair(3.141592653589793lf, 1.2246467991473532e-16lf);
const Pair LN_2 = Pair(0.6931471805599453lf, 2.3190468138462996e-17lf);
const Pair LN_10 = Pair(2.302585092994046lf, -2.1707562233822494e-16lf);
const Pair LOG2_E = Pair(1.4426950408889634lf, 2.0355273740931033e-17lf);
const Pair LOG10_E = Pair(0.4342944819032518lf, 1.098319650216765e-17lf);
const Pair TWO_THIRDS = Pair(0.6666666666666666lf, 3.700743415417188e-17lf);
const Pair LN_ROOT_TAU = Pair(0.9189385332046728lf, -3.8782941580672414e-17lf);
const T PI_REST = -2.9947698097183397e-33lf;
#endif

#define NUMBER(digits) BY_WIDTH(digits, digits##lf)
#define INFINITY T(uintBitsToFloat(0x7f800000u))
#define NAN T(uintBitsToFloat(0x7fc00000u))
const int DIGITS = BY_WIDTH(24, 53);
const Bits SIGN = Bits(1) << BITS - 1;

T with_sign(T size, T of) { return from_bits(to_bits(size) & ~SIGN | to_bits(of) & SIGN); }

// Negated if `of` is negative.
T times_sign(T x, T of) { return from_bits(to_bits(x) ^ to_bits(of) & SIGN); }

bool has_sign(T x) { return (to_bits(x) & SIGN) != 0; }

bool is_finite(T x) { return abs(x) < INFINITY; }

// The sum of x^n / (first + step * n)!, for n below `count`. Its coefficients fold.
T factorial_series(T x, int first, int step, int count) {
    T sum = 0;
    [[unroll]] for (int n = count - 1; n >= 0; n--) {
        double factorial = 1;
        [[unroll]] for (int factor = 2; factor <= first + step * n; factor++) factorial *= factor;
        sum = n == count - 1 ? T(1 / factorial) : fma(sum, x, T(1 / factorial));
    }
    return sum;
}

// The sum of x^n / (first + 2n), for n below `count`.
T odd_series(T x, int first, int count) {
    T sum = T(1) / (first + 2 * (count - 1));
    [[unroll]] for (int n = count - 2; n >= 0; n--) sum = fma(sum, x, T(1) / (first + 2 * n));
    return sum;
}
