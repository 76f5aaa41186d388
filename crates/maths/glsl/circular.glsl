// Sines and their kin. An angle is reduced to whole quarter turns, and at most an eighth more.

// The bits of 2 / pi, from 64 places before its point.
const uint TWO_OVER_PI[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599,
    0x3c439041, 0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c,
    0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639,
    0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f,
    0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
    0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
};

// Payne and Hanek's reduction. The mantissa is multiplied by just the bits of 2 / pi that give
// neither whole turns nor too little to matter.
T reduce_large(T x, out int quarters) {
    const int WORDS = BY_WIDTH(3, 6);
    int exponent;
    uint64_t mantissa = uint64_t(Bits(ldexp(frexp(abs(x), exponent), DIGITS)));
    int first = max(exponent - DIGITS + 62, 0), shift = 32 - (first & 31);
    uint product[WORDS];
    uint64_t carry = 0;
    [[unroll]] for (int at = WORDS - 1; at >= 0; at--) {
        int index = (first >> 5) + at;
        uint64_t word = uint(pack64(uvec2(TWO_OVER_PI[index + 1], TWO_OVER_PI[index])) >> shift);
        uint64_t low = word * uint(mantissa) + uint(carry);
        product[at] = uint(low);
        carry = (carry >> 32) + (low >> 32) + word * (mantissa >> 32);
    }
    // The top two bits count quarters. The rest is added in pieces that convert exactly.
    int top = int(product[0] << 2) >> 18;
    quarters = int(product[0] >> 30) + int(top < 0);
    Pair rest = Pair(ldexp(T(top), -14), 0);
    [[unroll]] for (int at = 1; at < 2 * WORDS; at++) {
        uint piece = product[at / 2] >> (at % 2 == 0 ? 16 : 0) & 0xffff;
        rest = add(rest, ldexp(T(piece), -14 - 16 * at));
    }
    rest = multiply(rest, PI / 2);
    return rest.x + rest.y;
}

// Reduces |x|.
T reduce(T x, out int quarters) {
    T size = abs(x), whole = roundEven(size * (2 / PI.x));
    T rest = fma(-whole, PI_REST / 2, fma(-whole, PI.y / 2, fma(-whole, PI.x / 2, size)));
    quarters = int(whole);
    [[dont_flatten]] if (size > BY_WIDTH(1 << 16, 1 << 30) && size < INFINITY)
        rest = reduce_large(x, quarters);
    return rest;
}

// Reduces pi |x|.
T reduce_half_turns(T x, out int quarters) {
    T turns = abs(x) / 2, within = abs(x) - 2 * floor(turns), whole = roundEven(2 * within);
    quarters = int(whole);
    return times(fma(whole, T(-0.5), within), PI);
}

// The sine and the cosine.
Pair circular(T rest, int quarters) {
    T minus_square = -rest * rest;
    T sine = fma(rest * minus_square, factorial_series(minus_square, 3, 2, BY_WIDTH(4, 8)), rest);
    T cosine = fma(minus_square, factorial_series(minus_square, 2, 2, BY_WIDTH(5, 8)), T(1));
    Pair turned = (quarters & 1) != 0 ? Pair(cosine, -sine) : Pair(sine, cosine);
    return (quarters & 2) != 0 ? -turned : turned;
}

T cl_sincos(T x, out T cosine) {
    int quarters;
    T rest = reduce(x, quarters);
    Pair both = circular(rest, quarters);
    cosine = both.y;
    return times_sign(both.x, x);
}

T cl_sin(T x) {
    T cosine;
    return cl_sincos(x, cosine);
}

T cl_cos(T x) {
    T cosine;
    cl_sincos(x, cosine);
    return cosine;
}

T cl_tan(T x) {
    T cosine, sine = cl_sincos(x, cosine);
    return sine / cosine;
}

// Of pi |x|. A zero is positive.
Pair of_half_turns(T x) {
    int quarters;
    T rest = reduce_half_turns(x, quarters);
    return circular(rest, quarters) + 0;
}

T cl_sinpi(T x) { return times_sign(of_half_turns(x).x, x); }

T cl_cospi(T x) { return of_half_turns(x).y; }

T cl_tanpi(T x) {
    Pair both = of_half_turns(x);
    return times_sign(both.x / both.y, x);
}

// The angle of (x, |y|), which is so many eighths of a turn and then the result.
T arctangent(T y, T x, out T eighths) {
    const T TANGENT_OF_SIXTEENTH = 0.41421356;
    T low = min(abs(x), abs(y)), high = max(abs(x), abs(y));
    // Two infinities lie on a diagonal, and two zeros on the axis.
    T shrink = high > 1 ? 0.5 : 1;
    bool is_diagonal = low > TANGENT_OF_SIXTEENTH * high || isinf(low);
    T ratio = (is_diagonal ? shrink * (low - high) : low)
        / (is_diagonal ? fma(shrink, low, shrink * high) : high);
    ratio = high == 0 || isinf(low) ? 0 : ratio;
    T minus_square = -ratio * ratio;
    T angle = fma(ratio * minus_square, odd_series(minus_square, 3, BY_WIDTH(8, 19)), ratio);
    eighths = is_diagonal ? 1 : 0;
    if (abs(y) > abs(x)) eighths = 2 - eighths, angle = -angle;
    if (has_sign(x)) eighths = 4 - eighths, angle = -angle;
    return isnan(x) || isnan(y) ? NAN : angle;
}

T cl_atan2(T y, T x) {
    T eighths, angle = arctangent(y, x, eighths);
    return with_sign(fma(eighths, PI.x / 4, fma(eighths, PI.y / 4, angle)), y);
}

T cl_atan2pi(T y, T x) {
    T eighths, angle = arctangent(y, x, eighths);
    Pair inverse = divide(Pair(1, 0), PI);
    return with_sign(fma(angle, inverse.x, fma(angle, inverse.y, eighths / 4)), y);
}

T other_side(T x) { return sqrt(fma(-x, x, T(1))); }

T cl_atan(T x) { return cl_atan2(x, 1); }

T cl_atanpi(T x) { return cl_atan2pi(x, 1); }

T cl_asin(T x) { return cl_atan2(x, other_side(x)); }

T cl_asinpi(T x) { return cl_atan2pi(x, other_side(x)); }

T cl_acos(T x) { return cl_atan2(other_side(x), x); }

T cl_acospi(T x) { return cl_atan2pi(other_side(x), x); }
