// A CPU may have only one address space, so a cast to the wrong one need not give NULL.

//@ dialect newest
void add_to(int *cell, int amount) { *cell += amount; }

//@ a: int 1..1000
//@ r: int 1..1000
//@ case a generic pointer(global)
add_to(rs + i, a);  //= r + a

//@ case a generic pointer(local or private)
int own = r;
ls[lid] = r;
add_to(a % 2 ? &own : (int *)(ls + lid), a);
r = a % 2 ? own : ls[lid];  //= r + a

int *pointer = as + i;
global int *back = to_global(pointer);
r = back ? *back : -1;  //= a

ls[lid] = a;
int *pointer = ls + lid;
local int *back = to_local(pointer);
r = back ? *back : -1;  //= a

int *pointer = &a;
private int *back = to_private(pointer);
r = back ? *back : -1;  //= a

int *pointer = as + i;
r = get_fence(pointer) & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);  //= 0
