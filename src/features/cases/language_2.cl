// What OpenCL C 2.0 always has. Each part is optional in 3.0, and has a row of its own.

//@ dialect 2.0
global int offset = 7;
int read_any(int *pointer) { return *pointer; }

//@ a: int 0..1000
//@ r: int
//@ case a generic pointer and a global variable
r = read_any(as + i) + read_any(&a) + offset;  //= 2 * a + 7
r = work_group_reduce_max(a);  //= most(group[j] == group, a[j])
