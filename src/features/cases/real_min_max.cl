// Atomic minima and maxima of floating-point values.

//@ dialect newest
//@ let HOW = memory_order_relaxed, memory_scope_work_group
//@ for T in $TYPES
//@ needs $T-$SPACE-min-max
//@ a: $T -900.0..900.0
//@ r: $T -9.0..9.0
//@ for F:FOLD in min:least max:most
//@ case atomic_fetch_$F_explicit($SPACE $T)
$BEFORE
atomic_fetch_$F_explicit((volatile $SPACE atomic_$T *)$SHARED, a, $HOW);
$AFTER  //= $OWNER ? $F(r, $FOLD($RIVAL, a[j])) : r
