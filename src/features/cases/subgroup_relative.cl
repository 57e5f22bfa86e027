// A value from beyond either end of the sub-group is undefined.

//@ dialect newest
//@ for T in $SCALARS
//@ a: $T 0..100
//@ b: uint 0..1000
//@ r: $T 101..120
r = sub_group_shuffle_up(a, b % 3);  //= pick($PEER && lane[j] == lane - b % 3, a[j])
r = sub_group_shuffle_down(a, b % 3);  //= pick($PEER && lane[j] == lane + b % 3, a[j])
