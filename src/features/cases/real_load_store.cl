// Atomic loads, stores and exchanges of halves. Those of wider types are in the core language.

//@ dialect newest
//@ let HOW = memory_order_relaxed, memory_scope_work_group
//@ let MINE = (volatile $SPACE atomic_half *)$OWN
//@ needs half-$SPACE-load-store
//@ a: half 1..9
//@ c: half
//@ r: half 100..999
//@ case atomic_load_explicit and atomic_store_explicit($SPACE half)
*$OWN = r;
atomic_store_explicit($MINE, atomic_load_explicit($MINE, $HOW) + a, $HOW);
r = *$OWN;  //= r + a

//@ case atomic_exchange_explicit($SPACE half)
*$OWN = r;
half old = atomic_exchange_explicit($MINE, a, $HOW);
r = *$OWN + old;  //= r + a
