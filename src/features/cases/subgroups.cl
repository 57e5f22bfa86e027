// The basic functions of sub-groups. collectives.cl has the rest.

//@ let TYPES = int uint float long ulong double half
//@ dialect newest
//@ a: int 0..1000
//@ r: int 2000..9999
r = get_sub_group_size();  //= count($PEER)
r = get_sub_group_local_id();  //= count($PEER && lane[j] < lane)
r = get_sub_group_id() < get_num_sub_groups();  //= 1
r = get_num_sub_groups();  //= count(group[j] == group && lane[j] == 0)
r = get_max_sub_group_size() >= get_sub_group_size();  //= 1
r = sub_group_all(a > 50) != 0;  //= every($PEER, a[j] > 50)
r = sub_group_any(a < 50) != 0;  //= some($PEER, a[j] < 50)
r = sub_group_all(a >= 0) && !sub_group_all(get_sub_group_local_id() != 0);  //= 1
r = sub_group_any(get_sub_group_local_id() == 0) && !sub_group_any(a < 0);  //= 1

//@ case sub_group_barrier
uint first = get_sub_group_id() * get_max_sub_group_size();
ls[first + get_sub_group_local_id()] = a;
sub_group_barrier(CLK_LOCAL_MEM_FENCE);
r = ls[first + get_sub_group_size() - 1 - get_sub_group_local_id()];
//= pick($PEER && lane[j] == lanes - 1 - lane, a[j])

//@ needs 2.0
r = get_enqueued_num_sub_groups();  //= count(group[j] == group && lane[j] == 0)
