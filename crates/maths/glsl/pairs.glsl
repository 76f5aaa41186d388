// A pair is the sum of its two parts, of which the second is far the smaller. It has about twice
// the digits.

// The first must be the larger, or zero.
Pair ordered_sum(T a, T b) {
    T sum = a + b;
    return Pair(sum, b - (sum - a));
}

Pair exact_sum(T a, T b) {
    T sum = a + b, from_b = sum - a;
    return Pair(sum, (a - (sum - from_b)) + (b - from_b));
}

Pair exact_product(T a, T b) {
    T product = a * b;
    return Pair(product, fma(a, b, -product));
}

Pair add(Pair a, T b) {
    Pair sum = exact_sum(a.x, b);
    return ordered_sum(sum.x, sum.y + a.y);
}

Pair add(Pair a, Pair b) {
    Pair sum = exact_sum(a.x, b.x);
    return ordered_sum(sum.x, sum.y + (a.y + b.y));
}

Pair multiply(Pair a, T b) {
    Pair product = exact_product(a.x, b);
    return Pair(product.x, fma(a.y, b, product.y));
}

Pair multiply(Pair a, Pair b) {
    Pair product = multiply(a, b.x);
    return Pair(product.x, fma(a.x, b.y, product.y));
}

Pair divide(Pair a, Pair b) {
    T inverse = 1 / b.x, quotient = a.x * inverse;
    return Pair(quotient, fma(-quotient, b.y, fma(-quotient, b.x, a.x) + a.y) * inverse);
}

// The product with a constant, rounded once. `x` must be finite.
T times(T x, Pair constant) { return fma(x, constant.x, x * constant.y); }
