// Each work item chooses whose value it gets.

//@ dialect newest
//@ for T in $SCALARS
//@ a: $T 0..100
//@ b: uint 0..1000
//@ r: $T 101..120
r = sub_group_shuffle(a, b % get_sub_group_size());  //= pick($PEER && lane[j] == b % lanes, a[j])
r = sub_group_shuffle_xor(a, b % 4);  //= pick($PEER && lane[j] == (lane ^ b % 4), a[j])
