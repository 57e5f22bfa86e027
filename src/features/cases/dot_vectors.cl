// Dot products of four bytes. The sum that saturates starts near the top of its type.

//@ dialect newest
//@ needs 4x8bit
//@ let DOT = sum(j < 4, a[4 * i + j] * b[4 * i + j])
//@ for A:B:R:TOP in uchar:uchar:uint:4294967295 char:char:int:2147483647 uchar:char:int:2147483647 char:uchar:int:2147483647
//@ a: $A
//@ b: $B
//@ c: $R 0..90000
//@ r: $R
//@ case dot($A4, $B4)
r = dot(a4, b4);  //= $DOT
//@ case dot_acc_sat($A4, $B4)
r = dot_acc_sat(a4, b4, ($R)$TOP - c);  //= saturate($DOT + $TOP - c)
