// Hyperbolic functions, in forms that lose nothing near zero.

// Above this, 1 is nothing beside a square.
const T HUGE = BY_WIDTH(1 << 13, 1 << 28);

T cl_sinh(T x) {
    T half_exp = scaled_exp(Pair(abs(x), 0), 0.5), square = x * x;
    T small = fma(x * square, factorial_series(square, 3, 2, BY_WIDTH(4, 8)), x);
    return abs(x) < 1 ? small : with_sign(half_exp - 0.25 / half_exp, x);
}

T cl_cosh(T x) {
    T half_exp = scaled_exp(Pair(abs(x), 0), 0.5);
    return half_exp + 0.25 / half_exp;
}

T cl_tanh(T x) {
    T more = cl_expm1(2 * abs(x));
    return with_sign(abs(x) > DIGITS / 2 ? 1 : more / (more + 2), x);
}

// ln(1 + more), or where `x` is huge ln 2x.
T area(T x, T more) { return cl_log1p(x > HUGE ? x : more) + (x > HUGE ? LN_2.x - 1 / x : 0); }

T cl_asinh(T x) {
    T size = abs(x);
    return with_sign(area(size, size + x * x / (1 + sqrt(fma(x, x, T(1))))), x);
}

T cl_acosh(T x) { return x < 1 ? NAN : area(x, x - 1 + sqrt(fma(x, x, T(-1)))); }

T cl_atanh(T x) { return with_sign(cl_log1p(2 * abs(x) / (1 - abs(x))) / 2, x); }
