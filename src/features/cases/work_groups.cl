// What collectives.cl needs to know of a work group.

//@ let GROUP = work_group
//@ let TYPES = int uint float long ulong double half
//@ let PEER = group[j] == group
//@ let PLACE = lid
//@ let COUNT = size
//@ let SIZE = size

//@ dialect newest
//@ a: int 0..1000
//@ r: int
r = work_group_all(a > 10) != 0;  //= every($PEER, a[j] > 10)
r = work_group_any(a < 10) != 0;  //= some($PEER, a[j] < 10)
r = work_group_all(a >= 0) && !work_group_all(lid != 0);  //= 1
r = work_group_any(lid == 0) && !work_group_any(a < 0);  //= 1
