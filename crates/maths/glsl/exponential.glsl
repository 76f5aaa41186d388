// Exponentials, logarithms and powers.

// Past this, an exponential overflows or underflows, whatever it is then multiplied by.
const T EXPONENT_LIMIT = BY_WIDTH(200, 1500);

// e^x is 2^exponent times one more than the result. `x` must be within the limit.
T reduced_exp(Pair x, out int exponent) {
    T whole = roundEven(x.x * LOG2_E.x);
    T rest = fma(-whole, LN_2.x, x.x) + fma(-whole, LN_2.y, x.y);
    exponent = int(whole);
    return fma(rest * rest, factorial_series(rest, 2, 1, BY_WIDTH(6, 12)), rest);
}

// factor * e^x, which overflows only if the whole does.
T scaled_exp(Pair x, T factor) {
    int exponent;
    x = abs(x.x) > EXPONENT_LIMIT ? Pair(with_sign(EXPONENT_LIMIT, x.x), 0) : x;
    T more = reduced_exp(x, exponent);
    return ldexp(fma(more, factor, factor), exponent);
}

T cl_exp(T x) { return scaled_exp(Pair(x, 0), 1); }

T cl_exp2(T x) { return BY_WIDTH(exp2(x), scaled_exp(multiply(LN_2, x), 1)); }

T cl_exp10(T x) { return scaled_exp(multiply(LN_10, x), 1); }

T cl_expm1(T x) {
    int exponent;
    T more = reduced_exp(Pair(clamp(x, -2 * DIGITS, EXPONENT_LIMIT), 0), exponent);
    // Half the power of two is finite wherever the result is.
    T half_power = ldexp(T(0.5), exponent);
    T result = exponent == 0 ? more : 2 * fma(more, half_power, half_power - 0.5);
    return isinf(half_power) ? INFINITY : abs(x) > 0 ? result : x;
}

// x is 2^exponent times the result, which is between the roots of a half and of two.
T near_one(T x, out T exponent) {
    int power;
    T mantissa = frexp(x, power);
    bool is_low = mantissa < 0.70710678;
    exponent = power - int(is_low);
    return is_low ? 2 * mantissa : mantissa;
}

// ln m = 2 atanh s = 2s + 2s^3 / 3 + ..., where s = (m - 1) / (m + 1). For a finite, positive x.
Pair precise_log(T x) {
    T exponent, mantissa = near_one(x, exponent);
    Pair s = divide(Pair(mantissa - 1, 0), exact_sum(mantissa, 1)), square = multiply(s, s);
    Pair factor = add(TWO_THIRDS, 2 * square.x * odd_series(square.x, 5, BY_WIDTH(5, 11)));
    return add(multiply(LN_2, exponent), add(2 * s, multiply(multiply(s, square), factor)));
}

// With f = m - 1, 2s is f - sf, so the largest term has no error.
T plain_log(T x) {
    T exponent, f = near_one(x, exponent) - 1, s = f / (2 + f), square = s * s;
    T small = s * fma(2 * square, odd_series(square, 3, BY_WIDTH(4, 10)), -f);
    return fma(exponent, LN_2.x, f + fma(exponent, LN_2.y, small));
}

// A logarithm of `x`, given what it is where `x` is finite and positive.
T or_log_limit(T x, T usual) { return x == 0 ? -INFINITY : x < 0 ? NAN : x < INFINITY ? usual : x; }

#if BITS == 32
float from_log2(float x, vec2 factor) {
    float power = log2(x);
    return is_finite(power) ? times(power, factor) : power;
}
#endif

T cl_log(T x) { return BY_WIDTH(from_log2(x, LN_2), or_log_limit(x, plain_log(x))); }

T cl_log2(T x) {
    T exponent, mantissa = near_one(x, exponent);
    return BY_WIDTH(log2(x), or_log_limit(x, fma(plain_log(mantissa), LOG2_E.x, exponent)));
}

T cl_log10(T x) {
    Pair factor = multiply(LN_2, LOG10_E);
    return BY_WIDTH(from_log2(x, factor), or_log_limit(x, times(plain_log(x), LOG10_E)));
}

T cl_log1p(T x) {
    Pair sum = exact_sum(1, x);
    return sum.x == 1 ? x : or_log_limit(sum.x, plain_log(sum.x) + sum.y / sum.x);
}

// size^y, for a size that is not negative. It is a NaN where the limits disagree.
T power(T size, Pair y) {
    T limit = or_log_limit(size, 0);
    return scaled_exp(limit == 0 ? multiply(precise_log(size), y) : Pair(limit * y.x, 0), 1);
}

T cl_powr(T x, T y) { return power(x, Pair(y, 0)); }

T cl_pow(T x, T y) {
    bool is_whole = trunc(y) == y, is_odd = is_whole && trunc(y / 2) != y / 2;
    T size = y == 0 || x == 1 || x == -1 && is_whole ? 1 : power(abs(x), Pair(y, 0));
    return x < 0 && is_finite(x) && !is_whole ? NAN : is_odd ? times_sign(size, x) : size;
}

Pair exactly(int n) { return exact_sum(n & ~0xff, n & 0xff); }

T cl_pown(T x, int n) {
    T size = n == 0 ? 1 : power(abs(x), exactly(n));
    return (n & 1) != 0 ? times_sign(size, x) : size;
}

T cl_rootn(T x, int n) {
    T size = power(abs(x), divide(Pair(1, 0), exactly(n)));
    return (n & 1) != 0 ? times_sign(size, x) : n == 0 || x < 0 ? NAN : size;
}

// Newton's method, from the hardware's estimate.
T cl_cbrt(T x) {
    int exponent;
    T mantissa = frexp(abs(x), exponent);
    int third = int(roundEven(float(exponent) * 0.33333333));
    mantissa = ldexp(mantissa, exponent - 3 * third);
    T root = exp2(log2(float(mantissa)) * 0.33333333);
    [[unroll]] for (int step = 0; step < BY_WIDTH(1, 2); step++)
        root -= fma(root * root, root, -mantissa) / (3 * root * root);
    return x == 0 || !is_finite(x) ? x : with_sign(ldexp(root, third), x);
}
