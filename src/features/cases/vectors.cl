// Loading, storing and shuffling vectors.

//@ for T in float int uchar
//@ for N in 2 4 8 16
//@ a: $T 0..100
//@ b: $T 0..100
//@ r: $T 101..120
//@ case vload$N and vstore$N
if (i * $N < 128) vstore$N(vload$N(i, as), i, rs);  //= a
//@ case swizzling
r4 = a4.wzyx + ($T4)(b4.odd, b4.even);  //= a[i ^ 3] + b[i / 4 * 4 + (i % 4 < 2) + i % 2 * 2]

//@ needs 1.1
//@ case vload3 and vstore3
if (i * 3 < 128) vstore3(vload3(i, as), i, rs);  //= a
r = vec_step(a4);  //= 4

//@ for T:MASK in float:uint int:uint uchar:uchar
//@ c: $MASK
r4 = shuffle(a4, c4);  //= a[i / 4 * 4 + c % 4]
r4 = shuffle2(a4, b4, c4);  //= c % 8 < 4 ? a[i / 4 * 4 + c % 4] : b[i / 4 * 4 + c % 4]
