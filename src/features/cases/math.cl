// The maths functions, on ordinary operands. The commonest come first, since a row that fails is
// searched only for its first few failures.

//@ r: $T
//@ a: $T -3.0..3.0
//@ b: $T 0.5..3.0
//@ c: $T -3.0..3.0
//@ case arithmetic
r = (a + b) * c - a / b;  //~ (a + b) * c - a / b
r = exp(a);  //~ exp(a)
//@ case log($T)
r = log(b);  //~ log(b)
r = sin(a);  //~ sin(a)
r = cos(a);  //~ cos(a)
//@ a: $T 0.5..3.0
r = sqrt(a);  //~ sqrt(a)
r = pow(a, c);  //~ pow(a, c)
r = tgamma(a);  //~ tgamma(a)
r = powr(a, c);  //~ pow(a, c)
r = rsqrt(a);  //~ 1 / sqrt(a)
r = log2(a);  //~ log2(a)
r = log10(a);  //~ log(a) / log(10)
r = log1p(a);  //~ log(1 + a)

//@ a: $T -3.0..3.0
//@ for F in sinh cosh tanh asinh atan cbrt erf
r = $F(a);  //~ $F(a)
r = erfc(a);  //~ 1 - erf(a)
r = exp2(a);  //~ pow(2, a)
r = exp10(a);  //~ pow(10, a)
r = expm1(a);  //~ exp(a) - 1
r = sinpi(a);  //~ sin(times_pi(a))
r = cospi(a);  //~ cos(times_pi(a))
r = atanpi(a);  //~ over_pi(atan(a))
r = atan2(a, c);  //~ atan2(a, c)
r = atan2pi(a, c);  //~ over_pi(atan2(a, c))
r = hypot(a, c);  //~ sqrt(a * a + c * c)
r = fma(a, b, c);  //~ a * b + c
r = fdim(a, c);  //~ max(a - c, 0)
r = fmod(a, b);  //~ a % b
r = remainder(a, b);  //~ a - b * rint(a / b)
r = fabs(a);  //= abs(a)
r = copysign(a, c);  //= c < 0 ? -abs(a) : abs(a)
r = fmax(a, c);  //= max(a, c)
r = fmin(a, c);  //= min(a, c)
//@ for F in ceil floor rint round trunc
r = $F(a);  //= $F(a)

// The specification lets this one give any value.
r = mad(a, b, c);  //= found

$T cosine;
r = sincos(a, &cosine) + 2 * cosine;  //~ sin(a) + 2 * cos(a)
$T whole;
r = fract(a, &whole) + 2 * whole;  //~ a + floor(a)
$T whole;
r = modf(a, &whole) + 2 * whole;  //~ a + trunc(a)
int quotient;
r = remquo(a, b, &quotient) + quotient % 8;  //~ a + (1 - b) * rint(a / b)

//@ a: $T -0.9..0.9
//@ for F in acos asin atanh tan
r = $F(a);  //~ $F(a)
r = acospi(a);  //~ over_pi(acos(a))
r = asinpi(a);  //~ over_pi(asin(a))
//@ a: $T -0.4..0.4
r = tanpi(a);  //~ tan(times_pi(a))

//@ a: $T 1.1..7.0
r = acosh(a);  //~ acosh(a)
r = lgamma(a);  //~~ log(tgamma(a))
int sign;
r = lgamma_r(a, &sign) + sign;  //~~ log(tgamma(a)) + 1
r = logb(a);  //= floor(log2(a))
r = ilogb(a);  //= floor(log2(a))
int exponent;
r = frexp(a, &exponent) + exponent;  //~ a / pow(2, floor(log2(a)) + 1) + floor(log2(a)) + 1
r = nextafter(a, ($T)9);  //= from_bits(bits_of(a) + 1)
//@ b: int 1..4
r = ldexp(a, b);  //~ a * pow(2, b)
r = pown(a, b);  //~ pow(a, b)
r = rootn(a, b);  //~ pow(a, 1.0 / b)

//@ needs 1.1
//@ a: $T -3.0..3.0
r = maxmag(a, c);  //= abs(a) == abs(c) ? max(a, c) : abs(a) > abs(c) ? a : c
r = minmag(a, c);  //= abs(a) == abs(c) ? min(a, c) : abs(a) < abs(c) ? a : c

// The embedded profile may have no NaN.
//@ needs full-profile
//@ a: $UINT 0..9
//@ case nan($T)
r = nan(a);  //= 0.0 / 0.0
