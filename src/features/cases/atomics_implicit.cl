// Without _explicit, an atomic function is sequentially consistent across the device.

//@ dialect newest
//@ needs __opencl_c_atomic_scope_device
//@ let ALL = (volatile global atomic_int *)rs
//@ let MINE = (volatile global atomic_int *)(rs + i)
//@ a: int 1..99
//@ r: int 100000..999999
//@ for F:SIGN:FOLD in add:+:sum sub:-:sum or:|:bit_or xor:^:bit_xor and:&:bit_and
atomic_fetch_$F($ALL, a);  //= i == 0 ? r $SIGN $FOLD(1, a[j]) : r
atomic_fetch_min($MINE, a);  //= a
atomic_fetch_max($MINE, a + 1000000);  //= a + 1000000
atomic_store($MINE, a);  //= a
//@ case atomic_load
rs[i] = atomic_load($MINE) + a;  //= r + a
atomic_exchange($MINE, a);  //= a

//@ for KIND in strong weak
//@ case atomic_compare_exchange_$KIND
int old = 0;
for (int tries = 0; tries < 100000; tries++) {
    if (atomic_compare_exchange_$KIND($ALL, &old, old + a)) break;
}  //= i == 0 ? r + sum(1, a[j]) : r

//@ case atomic_flag_test_and_set
volatile global atomic_flag *flag = (volatile global atomic_flag *)(rs + i);
atomic_flag_clear(flag);
bool first = atomic_flag_test_and_set(flag);
rs[i] = first + 2 * atomic_flag_test_and_set(flag);  //= 2
