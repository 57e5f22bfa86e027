// A work group copies between global and local memory.

//@ for T in float uchar
//@ a: $T 0..100
//@ r: $T 101..120
//@ case async_work_group_copy(to local $T)
event_t copy = async_work_group_copy(ls, as + i - lid, size, 0);
wait_group_events(1, &copy);
r = ls[lid];  //= a

//@ case async_work_group_copy(to global $T)
ls[lid] = a;
barrier(CLK_LOCAL_MEM_FENCE);
event_t copy = async_work_group_copy(rs + i - lid, ls, size, 0);
wait_group_events(1, &copy);  //= a

prefetch(as + i, 1);
r = a;  //= a

//@ needs 1.1
event_t copy = async_work_group_strided_copy(ls, as + 3 * (i - lid), size, 3, 0);
wait_group_events(1, &copy);
r = ls[lid];  //= a[3 * i]
