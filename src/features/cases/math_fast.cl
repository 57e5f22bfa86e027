// The quick forms of the maths functions. A half_ function may be 8192 ulp off. The accuracy of a
// native_ function is the implementation's to choose, so that only has to build and run.

//@ a: float 0.2..1.2
//@ b: float 0.5..3.0
//@ r: float
//@ for F in cos exp log log2 sin sqrt tan
r = half_$F(a);  //~~ $F(a)
r = half_divide(a, b);  //~~ a / b
r = half_exp2(a);  //~~ pow(2, a)
r = half_exp10(a);  //~~ pow(10, a)
r = half_log10(a);  //~~ log(a) / log(10)
r = half_powr(a, b);  //~~ pow(a, b)
r = half_recip(a);  //~~ 1 / a
r = half_rsqrt(a);  //~~ 1 / sqrt(a)

//@ for F in cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan
r = native_$F(a);  //= found
//@ for F in divide powr
r = native_$F(a, b);  //= found

//@ let SQUARES = sum(j < 4, pow(a[4 * i + j], 2))
r = fast_length(a4);  //~~ sqrt($SQUARES)
r = fast_distance(a4, b4);  //~~ sqrt(sum(j < 4, pow(a[4 * i + j] - b[4 * i + j], 2)))
r4 = fast_normalize(a4);  //~~ a / sqrt(sum(j < 4, pow(a[i / 4 * 4 + j], 2)))
