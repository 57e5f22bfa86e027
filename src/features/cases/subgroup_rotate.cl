// The whole sub-group must rotate by one distance.

//@ dialect newest
//@ for T in $SCALARS
//@ a: $T 0..100
//@ b: uint 1..3
//@ r: $T 101..120
r = sub_group_rotate(a, (int)bs[0]);  //= pick($PEER && lane[j] == (lane + b[0]) % widest, a[j])

//@ case sub_group_clustered_rotate
r = get_max_sub_group_size() % 4 ? a : sub_group_clustered_rotate(a, (int)bs[0], 4);
//= widest % 4 ? a : pick($PEER && lane[j] == lane / 4 * 4 + (lane + b[0]) % 4, a[j])
