// Conversions to and from a floating-point type, in each rounding mode.

//@ for MODE in rte rtz rtp rtn
//@ for R in int uint char uchar short ushort long ulong
//@ r: $R
//@ a: $T 0.1..120.0
r = convert_$R(a);  //= rtz(a)
r = convert_$R_$MODE(a);  //= $MODE(a)
//@ a: $T -400.0..400.0
r = convert_$R_sat(a);  //= saturate(rtz(a))
r = convert_$R_sat_$MODE(a);  //= saturate($MODE(a))

//@ r: $UINT
r = as_$UINT(a);  //= bits_of(a)
//@ r: $T
//@ a: $UINT 15000..16000
r = as_$T(($UINT)(a << (8 * sizeof(a) - 16)));  //= from_bits(a << (bits - 16))

//@ for A in int uint char uchar short ushort long ulong
//@ a: $A 0..127
r = convert_$T(a);  //= a

// These have more bits than a half holds, and these more than a float does.
//@ a: short -30000..30000
r = convert_$T_$MODE(a);  //= $MODE(a)
//@ r: float
//@ a: int -2000000000..2000000000
r = convert_float_$MODE(a);  //= $MODE(a)

//@ a: $T -400.0..400.0
r = convert_float_$MODE(a);  //= $MODE(a)
//@ r: $T
//@ a: float -400.0..400.0
r = convert_$T_$MODE(a);  //= $MODE(a)
//@ case convert_$T4
r4 = convert_$T4(a4);  //~ a
