// The atomic types, with one memory order and scope. LOAD and STORE are that order's halves.

//@ dialect newest
//@ for T in int
//@ let ALL = (volatile $SPACE atomic_$T *)$SHARED
//@ let MINE = (volatile $SPACE atomic_$T *)$OWN
//@ let HOW = memory_order_$ORDER, memory_scope_$SCOPE
//@ a: $T 1..99
//@ c: $T
//@ r: $T 100000..999999

//@ case atomic_fetch_add_explicit($SPACE $T)
$BEFORE
for (int round = 0; round < 100; round++) atomic_fetch_add_explicit($ALL, a, $HOW);
$AFTER  //= $OWNER ? r + 100 * sum($RIVAL, a[j]) : r

//@ for F:SIGN:FOLD in sub:-:sum or:|:bit_or xor:^:bit_xor
//@ case atomic_fetch_$F_explicit($SPACE $T)
$BEFORE
atomic_fetch_$F_explicit($ALL, a, $HOW);
$AFTER  //= $OWNER ? r $SIGN $FOLD($RIVAL, a[j]) : r

//@ case atomic_fetch_and_explicit($SPACE $T)
$BEFORE
atomic_fetch_and_explicit($ALL, ~a, $HOW);
$AFTER  //= $OWNER ? r & bit_and($RIVAL, ~a[j]) : r

// The weak form may fail for no reason, so it gets many tries.
//@ for KIND in strong weak
//@ case atomic_compare_exchange_$KIND_explicit($SPACE $T)
$BEFORE
$T old = 0;
for (int tries = 0; tries < 100000; tries++) {
    if (atomic_compare_exchange_$KIND_explicit($ALL, &old, old + a,
            memory_order_$ORDER, memory_order_relaxed, memory_scope_$SCOPE)) break;
}
$AFTER  //= $OWNER ? r + sum($RIVAL, a[j]) : r

//@ for T in int uint
//@ a: $T -2000000..2000000
//@ for F:FOLD in min:least max:most
//@ case atomic_fetch_$F_explicit($SPACE $T)
$BEFORE
atomic_fetch_$F_explicit($ALL, a, $HOW);
$AFTER  //= $OWNER ? $F(r, $FOLD($RIVAL, a[j])) : r

//@ case atomic_flag_test_and_set_explicit($SPACE)
//@ c: uint
//@ r: uint 100..999
volatile $SPACE atomic_flag *flag = (volatile $SPACE atomic_flag *)$OWN;
atomic_flag_clear_explicit(flag, memory_order_$STORE, memory_scope_$SCOPE);
bool first = atomic_flag_test_and_set_explicit(flag, $HOW);
bool second = atomic_flag_test_and_set_explicit(flag, $HOW);
r = first + 2 * second;  //= 2

//@ for T in int float
//@ a: $T 1..99
//@ c: $T
//@ r: $T 100000..999999
//@ case atomic_init($SPACE $T)
atomic_init($MINE, a);
r = *$OWN;  //= a

//@ case atomic_load_explicit and atomic_store_explicit($SPACE $T)
*$OWN = r;
$T old = atomic_load_explicit($MINE, memory_order_$LOAD, memory_scope_$SCOPE);
atomic_store_explicit($MINE, old + a, memory_order_$STORE, memory_scope_$SCOPE);
r = *$OWN;  //= r + a

//@ case atomic_exchange_explicit($SPACE $T)
*$OWN = r;
$T old = atomic_exchange_explicit($MINE, a, $HOW);
atomic_exchange_explicit($MINE, old + atomic_exchange_explicit($MINE, ($T)0, $HOW), $HOW);
r = *$OWN;  //= r + a
