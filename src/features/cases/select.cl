// Selecting integers. For a vector it is the top bit that counts.

//@ for I in int char short long
//@ a: $I
//@ b: $I
//@ c: $I
//@ r: $I
r = bitselect(a, b, c);  //= a & ~c | b & c
//@ c: $I -1..1
r = select(a, b, c);  //= c ? b : a
//@ case select($I4)
r4 = select(a4, b4, c4);  //= c < 0 ? b : a
//@ r: int
r = any(a4);  //= some(j < 4, a[4 * i + j] < 0)
r = all(a4);  //= every(j < 4, a[4 * i + j] < 0)
