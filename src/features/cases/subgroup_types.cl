// Vectors can be broadcast, and collectives.cl is run on the narrow types.

//@ let TYPES = char uchar short ushort
//@ dialect newest
//@ for T in $SCALARS
//@ a: $T 0..100
//@ r: $T 101..120
//@ case sub_group_broadcast($T4)
r = sub_group_broadcast(a4, 0).z;  //= pick($PEER && lane[j] == 0, a[4 * j + 2])
