// A ballot has a bit for each work item of the sub-group. The bits beyond those are left out, and
// so are all but the first 31.

//@ dialect newest
//@ let KEEP = ((1u << min(get_sub_group_size(), 31u)) - 1)
//@ let KEPT = ((1 << min(lanes, 31)) - 1)
//@ let BALLOT = (uint4)((as[0] | 1) & $KEEP, 0, 0, 0)
//@ let VOTES = ((a[0] | 1) & $KEPT)
//@ a: uint
//@ r: uint
r = sub_group_ballot(a % 2).x;  //= bit_or($PEER && lane[j] < 32, a[j] % 2 << lane[j])
r = sub_group_ballot_bit_count((uint4)(a & $KEEP, 0, 0, 0));  //= popcount(a & $KEPT)
r = sub_group_inverse_ballot($BALLOT) != 0;  //= $VOTES >> lane & 1
r = get_sub_group_eq_mask().x & $KEEP;  //= 1 << lane & $KEPT
r = get_sub_group_ge_mask().x & $KEEP;  //= -1 << lane & $KEPT
r = get_sub_group_gt_mask().x & $KEEP;  //= -2 << lane & $KEPT
r = get_sub_group_le_mask().x & $KEEP;  //= ~(-2 << lane) & $KEPT
r = get_sub_group_lt_mask().x & $KEEP;  //= ~(-1 << lane) & $KEPT
r = sub_group_ballot_bit_extract($BALLOT, get_sub_group_local_id()) != 0;  //= $VOTES >> lane & 1
r = sub_group_ballot_inclusive_scan($BALLOT);  //= popcount($VOTES & ~(-2 << lane))
r = sub_group_ballot_exclusive_scan($BALLOT);  //= popcount($VOTES & ~(-1 << lane))
r = sub_group_ballot_find_msb($BALLOT);  //= 31 - clz($VOTES)
r = sub_group_ballot_find_lsb((uint4)($KEEP / 2 + 1, 0, 0, 0));  //= min(lanes, 31) - 1

//@ for T in $SCALARS
//@ a: $T 0..100
//@ b: uint 0..1000
//@ r: $T 101..120
r = sub_group_non_uniform_broadcast(a, bs[0] % get_sub_group_size());
//= pick($PEER && lane[j] == b[0] % lanes, a[j])
//@ case sub_group_broadcast_first
if (get_sub_group_local_id() > 0) r = sub_group_broadcast_first(a);
//= lane > 0 ? pick($PEER && lane[j] == 1, a[j]) : r
