// Comparing and selecting floating-point values. Whole operands are often equal.

//@ a: $T -2..2
//@ b: $T -2..2
//@ r: int
//@ for F:IS in isequal:== isnotequal:!= isgreater:> isgreaterequal:>= isless:< islessequal:<=
r = $F(a, b);  //= a $IS b
r = islessgreater(a, b);  //= a != b
r = isnormal(a);  //= a != 0
r = signbit(a);  //= a < 0

// Dividing by zero gives infinities and NaNs, which the embedded profile may lack.
//@ needs full-profile
r = isfinite(a / b);  //= b != 0
r = isinf(a / b);  //= a != 0 && b == 0
r = isnan(a / b);  //= a == 0 && b == 0
r = isordered(a / b, a);  //= a != 0 || b != 0
r = isunordered(a / b, a);  //= a == 0 && b == 0

//@ needs
//@ c: $INT 0..1
//@ r: $T
r = select(a, b, c);  //= c ? b : a
//@ c: $T -2..2
r = bitselect(a, b, c);  //= from_bits(bits_of(a) & ~bits_of(c) | bits_of(b) & bits_of(c))

// For a vector, true is -1.
//@ r: $INT
//@ case isless($T4)
r4 = isless(a4, b4);  //= -(a < b)
