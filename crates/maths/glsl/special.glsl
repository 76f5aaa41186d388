// The error function and the gamma function.

const T TWO_OVER_ROOT_PI = NUMBER(1.1283791670955125739);

// Taylor's series, for |x| up to 1: the sum of (-x^2)^n / (n! (2n + 1)).
T small_erf(T x) {
    T sum = 0;
    [[unroll]] for (int n = BY_WIDTH(10, 18); n >= 0; n--) {
        double divisor = 2 * n + 1;
        [[unroll]] for (int factor = 2; factor <= n; factor++) divisor *= factor;
        sum = fma(sum, -x * x, T(TWO_OVER_ROOT_PI / divisor));
    }
    return x * sum;
}

// erfc x = (2x / pi) e^(-x^2) times the integral of e^(-t^2) / (t^2 + x^2) from 0 on. The trapezoid
// rule is all but exact for that, once the pole's residue is added. `x` must be at least a half.
T large_erfc(T x) {
    const T STEP = BY_WIDTH(0.75, 0.5);
    x = min(x, 40);
    Pair square = exact_product(x, x);
    // The sum is kept as a fraction, so that it takes one division.
    T above = 0, below = 1;
    [[unroll]] for (int n = BY_WIDTH(5, 12); n >= 0; n--) {
        T t = n * STEP, own = t * t + square.x;
        above = fma(above, own, below * (n == 0 ? 0.5 : cl_exp(-t * t)));
        below *= own;
    }
    Pair exponent = multiply(divide(PI, Pair(STEP / 2, 0)), x);
    T pole = x < PI.x / STEP ? 2 / (1 - scaled_exp(exponent, 1)) : 0;
    return scaled_exp(-square, x * (2 * STEP / PI.x) * above / below) + pole;
}

T cl_erf(T x) {
    [[dont_flatten]] if (abs(x) >= 1) return with_sign(1 - large_erfc(abs(x)), x);
    return small_erf(x);
}

T cl_erfc(T x) {
    [[dont_flatten]] if (abs(x) >= 0.5) {
        T tail = large_erfc(abs(x));
        return x < 0 ? 2 - tail : tail;
    }
    return 1 - small_erf(x);
}

// The terms of Stirling's series: Bernoulli's numbers B(2n), over 2n (2n - 1).
const double STIRLING[] = {
    1.0lf / 12, -1.0lf / 360, 1.0lf / 1260, -1.0lf / 1680,
    1.0lf / 1188, -691.0lf / 360360, 1.0lf / 156, -3617.0lf / 122400,
};

// gamma x is e^result / divisor, for a positive `x`. It is raised until the series is good enough.
Pair stirling(T x, out T divisor) {
    const T ENOUGH = BY_WIDTH(5, 10);
    T steps = max(ceil(ENOUGH - x), 0);
    divisor = 1;
    for (T step = 0; step < steps; step++) divisor = fma(divisor, x, divisor * step);
    Pair y = exact_sum(x, steps);
    T inverse = 1 / y.x, sum = 0;
    [[unroll]] for (int n = BY_WIDTH(3, 7); n >= 0; n--)
        sum = fma(sum, inverse * inverse, T(STIRLING[n]));
    // (y - 1/2)(ln y - 1) overflows only where the result does.
    Pair less_one = add(add(precise_log(y.x), y.y * inverse), T(-1));
    Pair largest = multiply(add(y, T(-0.5)), less_one);
    Pair rest = add(LN_ROOT_TAU, fma(sum, inverse, T(-0.5)));
    return isinf(largest.x) ? Pair(INFINITY, 0) : add(largest, rest);
}

// Euler's reflection: gamma x = -pi / (x sin(pi x) gamma(-x)).
T cl_tgamma(T x) {
    T divisor;
    Pair exponent = stirling(abs(x), divisor);
    T sine = cl_sinpi(x), factor = x > 0 ? 1 / divisor : divisor / -x * PI.x / sine;
    T result = scaled_exp(x > 0 ? exponent : -exponent, factor);
    if (abs(x) < ldexp(T(1), -DIGITS - 1)) return 1 / x;
    return x == INFINITY ? x : x < 0 && !(abs(sine) > 0) ? NAN : result;
}

T cl_lgamma_r(T x, out int sign) {
    T divisor, sine = cl_sinpi(x);
    Pair exponent = stirling(abs(x), divisor);
    T factor = x > 0 ? divisor : abs(x / divisor * sine / PI.x);
    bool is_tiny = abs(x) < ldexp(T(1), -DIGITS - 1), is_pole = x <= 0 && sine == 0;
    Pair logarithm = precise_log(is_tiny ? abs(x) : factor);
    T result = is_tiny ? -logarithm.x : add(x > 0 ? exponent : -exponent, -logarithm).x;
    sign = is_pole ? 0 : x < 0 && sine < 0 ? -1 : 1;
    return is_pole || isinf(x) || isinf(exponent.x) ? INFINITY : x == 1 || x == 2 ? 0 : result;
}

T cl_lgamma(T x) {
    int sign;
    return cl_lgamma_r(x, sign);
}
