// Only the work items with an odd b take part.

//@ dialect newest
//@ let ACTIVE = $PEER && b[j] % 2
//@ a: int 0..9
//@ b: uint
//@ r: int 100..999
//@ case sub_group_elect
if (b % 2) r = sub_group_elect() != 0;  //= b % 2 ? lane == least($ACTIVE, lane[j]) : r
//@ case sub_group_non_uniform_all
if (b % 2) r = sub_group_non_uniform_all(a) != 0;  //= b % 2 ? every($ACTIVE, a[j]) : r
//@ case sub_group_non_uniform_any
if (b % 2) r = sub_group_non_uniform_any(a == 0) != 0;  //= b % 2 ? some($ACTIVE, !a[j]) : r

// The first is equal among those that take part, and the second seldom is.
//@ for T in $SCALARS
//@ a: $T 0..9
//@ case sub_group_non_uniform_all_equal
if (b % 2) r = !sub_group_non_uniform_all_equal(($T)(as[0] * (b % 2))) + 2 * !sub_group_non_uniform_all_equal(a);
//= b % 2 ? 2 * some($ACTIVE, a[j] != a) : r
