// Bit fields of b bits that start at bit c.

//@ for T:S:U in int:int:uint uint:int:uint char:char:uchar ushort:short:ushort long:long:ulong
//@ let MASK = ((1 << b) - 1)
//@ a: $T
//@ b: uint 1..4
//@ c: uint 0..4
//@ r: $T
r = bit_reverse(a);  //= reverse(a)
r = bitfield_insert(a, as[i + 1], c, b);  //= a & ~($MASK << c) | (a[i + 1] & $MASK) << c
//@ r: $U
r = bitfield_extract_unsigned(a, c, b);  //= a >> c & $MASK
//@ r: $S
r = bitfield_extract_signed(a, c, b);  //= (a >> c & $MASK) - ((a >> (c + b - 1) & 1) << b)
