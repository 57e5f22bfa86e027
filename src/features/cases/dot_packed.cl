// Dot products of the four bytes of a uint. A byte is signed where A or B is 128.

//@ dialect newest
//@ let DOT = sum(j < 4, ((a >> 8 * j & 255 ^ $A) - $A) * ((b >> 8 * j & 255 ^ $B) - $B))
//@ for SIGNS:A:B:R:TOP in uu:0:0:uint:4294967295 ss:128:128:int:2147483647 us:0:128:int:2147483647 su:128:0:int:2147483647
//@ a: uint
//@ b: uint
//@ c: $R 0..90000
//@ r: $R
r = dot_4x8packed_$SIGNS_$R(a, b);  //= $DOT
r = dot_acc_sat_4x8packed_$SIGNS_$R(a, b, ($R)$TOP - c);  //= saturate($DOT + $TOP - c)
