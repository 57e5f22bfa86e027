// Neighbouring work items write the parts of one word.

//@ for T in char uchar short ushort
//@ a: $T
//@ r: $T
//@ case global store
r = a;  //= a
//@ case local store
ls[lid] = a;
barrier(CLK_LOCAL_MEM_FENCE);
r = ls[size - 1 - lid];  //= a[i - lid + size - 1 - lid]
