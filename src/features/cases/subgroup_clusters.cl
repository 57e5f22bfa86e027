// Reductions in clusters of four, or of one where a sub-group does not divide into those.

//@ dialect newest
//@ let CLUSTER = $PEER && (widest % 4 ? j == i : lane[j] / 4 == lane / 4)
//@ let REDUCE = get_max_sub_group_size() % 4 ? sub_group_clustered_reduce_$OP(a, 1) : sub_group_clustered_reduce_$OP(a, 4)
//@ a: $T $RANGE
//@ r: $T 101..120

//@ for T in $SCALARS
//@ for OP:FOLD:RANGE in add:sum:-9..9 mul:product:1..3 min:least:-100..100 max:most:-100..100
//@ case sub_group_clustered_reduce_$OP
r = $REDUCE;  //= $FOLD($CLUSTER, a[j])

//@ for T in int uint char uchar short ushort long ulong
//@ for OP:FOLD:RANGE in and:bit_and:-100..100 or:bit_or:-100..100 xor:bit_xor:-100..100
//@ case sub_group_clustered_reduce_$OP
r = $REDUCE;  //= $FOLD($CLUSTER, a[j])

//@ a: int 0..1
//@ r: int 101..120
//@ for OP:FOLD in logical_and:every logical_or:some logical_xor:bit_xor
//@ case sub_group_clustered_reduce_$OP
r = ($REDUCE) != 0;  //= $FOLD($CLUSTER, a[j])
