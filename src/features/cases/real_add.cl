// Atomic sums of floating-point values. They are small whole numbers, so any order gives one sum.

//@ dialect newest
//@ let HOW = memory_order_relaxed, memory_scope_work_group
//@ for T in $TYPES
//@ needs $T-$SPACE-add
//@ a: $T 1..9
//@ r: $T 100..999
//@ for F:SIGN in add:+ sub:-
//@ case atomic_fetch_$F_explicit($SPACE $T)
$BEFORE
atomic_fetch_$F_explicit((volatile $SPACE atomic_$T *)$SHARED, a, $HOW);
$AFTER  //= $OWNER ? r $SIGN sum($RIVAL, a[j]) : r
