// As cell_global.cl, but the cells are in local memory.

//@ let SPACE = local
//@ let SHARED = ls
//@ let OWN = (ls + lid)
//@ let BEFORE = ls[lid] = rs[i]; barrier(CLK_LOCAL_MEM_FENCE);
//@ let AFTER = barrier(CLK_LOCAL_MEM_FENCE); rs[i] = ls[lid];
//@ let OWNER = lid == 0
//@ let RIVAL = group[j] == group
