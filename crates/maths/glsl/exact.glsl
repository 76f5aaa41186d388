// Functions whose results are exact, or nearly.

T cl_round(T x) {
    T whole = trunc(x);
    return whole + with_sign(abs(x - whole) >= 0.5 ? 1 : 0, x);
}

T cl_fdim(T x, T y) { return x <= y ? 0 : x - y; }

T cl_maxmag(T x, T y) { return abs(x) > abs(y) ? x : abs(y) > abs(x) ? y : max(x, y); }

T cl_minmag(T x, T y) { return abs(x) < abs(y) ? x : abs(y) < abs(x) ? y : min(x, y); }

T cl_logb(T x) {
    int exponent;
    frexp(x, exponent);
    return x == 0 ? -INFINITY : is_finite(x) ? T(exponent - 1) : abs(x);
}

T cl_hypot(T x, T y) {
    int exponent;
    frexp(max(abs(x), abs(y)), exponent);
    T a = ldexp(x, -exponent), b = ldexp(y, -exponent);
    return isinf(x) || isinf(y) ? INFINITY : ldexp(sqrt(fma(a, a, b * b)), exponent);
}

// |x| modulo |y|, and the low bits of the quotient. It is long division, by digits so short that
// one estimate is off by at most one. No step rounds.
T modulo(T x, T y, out int quotient) {
    quotient = 0;
    if (!is_finite(x) || !(abs(y) > 0)) return NAN;
    if (abs(x) < abs(y)) return abs(x);
    int left, exponent;
    T rest = frexp(abs(x), left), divisor = frexp(abs(y), exponent), inverse = 1 / divisor;
    left -= exponent;
    do {
        int step = min(left, DIGITS / 2);
        rest = ldexp(rest, step);
        T digit = roundEven(rest * inverse);
        rest = fma(-digit, divisor, rest);
        quotient = (quotient << step) + int(digit) - int(rest < 0);
        rest += rest < 0 ? divisor : 0;
        left -= step;
    } while (left > 0);
    return ldexp(rest, exponent);
}

T cl_fmod(T x, T y) {
    int quotient;
    return with_sign(modulo(x, y, quotient), x);
}

T cl_remquo(T x, T y, out int quotient) {
    T below = modulo(x, y, quotient), above = abs(y) - below;
    bool rounds_up = above < below || above == below && (quotient & 1) != 0;
    quotient = (quotient + int(rounds_up) & 0x7f) * (has_sign(x) == has_sign(y) ? 1 : -1);
    return times_sign(rounds_up ? -above : below, x);
}

T cl_remainder(T x, T y) {
    int quotient;
    return cl_remquo(x, y, quotient);
}
