// Conversions between integers. Without saturation, only a value that fits is converted.

//@ for R in int uint char uchar short ushort long ulong
//@ for A in int uchar
//@ r: $R
//@ a: $A 0..127
r = convert_$R(a);  //= a
//@ for A in int uint char long
//@ a: $A
r = convert_$R_sat(a);  //= saturate(a)

//@ for A:R in int:uint uint:int char:uchar uchar:char short:ushort ushort:short long:ulong ulong:long
r = as_$R(a);  //= a
