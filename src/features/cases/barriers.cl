// Each work item reads what another has written.

//@ let MIRROR = i - lid + size - 1 - lid
//@ a: int 0..1000000
//@ r: int
//@ case barrier(local memory)
ls[lid] = a;
barrier(CLK_LOCAL_MEM_FENCE);
r = ls[size - 1 - lid];  //= a[$MIRROR]

//@ case barrier(global memory)
//@ b: int
bs[i] = a;
barrier(CLK_GLOBAL_MEM_FENCE);
r = bs[$MIRROR];  //= a[$MIRROR]

//@ case barrier(in a loop)
ls[lid] = a;
for (int width = size / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < width) ls[lid] += ls[lid + width];
}
barrier(CLK_LOCAL_MEM_FENCE);
r = ls[0];  //= sum(group[j] == group, a[j])

// What a fence prevents cannot be made to happen, so each only has to build and run.
//@ for F in mem_fence read_mem_fence write_mem_fence
$F(CLK_GLOBAL_MEM_FENCE);
r = a;  //= a

//@ needs 2.0
//@ dialect newest
//@ case work_group_barrier
ls[lid] = a;
work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
r = ls[size - 1 - lid];  //= a[$MIRROR]

atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group);
r = a;  //= a
