// The integer functions. T is a type, and U the unsigned one of its size.

//@ for T:U in $TYPES
//@ a: $T
//@ b: $T
//@ c: $T
//@ r: $U
r = abs_diff(a, b);  //= abs(a - b)
//@ case multiplication
r = ($U)a * (($U)b & 0x7fff) + ($U)c;  //= a * (b & 32767) + c

//@ r: $T
r = add_sat(a, b);  //= saturate(a + b)
r = sub_sat(a, b);  //= saturate(a - b)
r = hadd(a, b);  //= (a + b) >> 1
r = rhadd(a, b);  //= (a + b + 1) >> 1
r = max(a, b);  //= max(a, b)
r = min(a, b);  //= min(a, b)
r = mad_sat(a, ($T)(b >> 1), c);  //= saturate(a * (b >> 1) + c)
r = mul_hi(a, b);  //= a * b >> bits
r = rotate(a, b);  //= bits_of(a) << (b & (bits - 1)) | bits_of(a) >> (bits - (b & (bits - 1)))
r = clz(($T)(a >> lid % 8));  //= clz(a >> lid % 8)

//@ b: $T 1..5
//@ c: $T 6..50
//@ case division
r = a / c + a % c;  //= a / c + a % c
r = mad_hi(a, b, c);  //= (a * b >> bits) + c

//@ needs 1.1
r = clamp(a, b, c);  //= min(max(a, b), c)
//@ needs 1.2
r = popcount(a);  //= popcount(a)

//@ needs
//@ a: $T -100..100
r = mad_sat(a, b, c);  //= saturate(a * b + c)
//@ r: $U
r = abs(a);  //= abs(a)

//@ for W:N:M in short:char:uchar ushort:uchar:uchar int:short:ushort uint:ushort:ushort long:int:uint ulong:uint:uint
//@ a: $N
//@ b: $M
//@ r: $W
r = upsample(a, b);  //= a << bits | b

//@ for W in int uint
//@ a: $W 0..30000
//@ b: $W 0..30000
//@ c: $W 0..30000
r = mul24(a, b);  //= a * b
r = mad24(a, b, c);  //= a * b + c

//@ needs 2.0
//@ dialect newest
//@ a: $T
//@ r: $T
r = ctz(a);  //= ctz(a)
