// Broadcasts, reductions and scans of a work group or a sub-group. The operands of a sum are small
// whole numbers, so any order gives one sum.

//@ dialect newest
//@ for T in $TYPES
//@ a: $T 0..100
//@ b: uint 0..1000
//@ r: $T 101..120
r = $GROUP_broadcast(a, bs[0] % $COUNT);  //= pick($PEER && $PLACE[j] == b[0] % $SIZE, a[j])

//@ for OP:FOLD:RANGE in add:sum:-2..2 min:least:-100..100 max:most:-100..100
//@ a: $T $RANGE
r = $GROUP_reduce_$OP(a);  //= $FOLD($PEER, a[j])
r = $GROUP_scan_inclusive_$OP(a);  //= $FOLD($PEER && $PLACE[j] <= $PLACE, a[j])
r = $GROUP_scan_exclusive_$OP(a);  //= $FOLD($PEER && $PLACE[j] < $PLACE, a[j])
