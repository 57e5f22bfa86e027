// Reductions and scans in which only the work items with an odd b take part. IS says which of those
// count for a result. A product has only 1 and -1 and 0 in it, so that it cannot overflow.

//@ dialect newest
//@ for KIND:IS in reduce:1 scan_inclusive:lane[j]<=lane scan_exclusive:lane[j]<lane
//@ let COUNTED = $PEER && b[j] % 2 && $IS
//@ b: uint
//@ a: $T $RANGE
//@ r: $T 101..120

//@ for T in $SCALARS
//@ for OP:FOLD:RANGE in add:sum:-2..2 mul:product:-1..1 min:least:-100..100 max:most:-100..100
if (b % 2) r = sub_group_non_uniform_$KIND_$OP(a);  //= b % 2 ? $FOLD($COUNTED, a[j]) : r

//@ for T in int uint char uchar short ushort long ulong
//@ for OP:FOLD:RANGE in and:bit_and:-100..100 or:bit_or:-100..100 xor:bit_xor:-100..100
if (b % 2) r = sub_group_non_uniform_$KIND_$OP(a);  //= b % 2 ? $FOLD($COUNTED, a[j]) : r

//@ a: int 0..1
//@ r: int 101..120
//@ for OP:FOLD in and:every or:some xor:bit_xor
if (b % 2) r = sub_group_non_uniform_$KIND_logical_$OP(a) != 0;  //= b % 2 ? $FOLD($COUNTED, a[j]) : r
