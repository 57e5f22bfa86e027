// As cell_global.cl, but each work group contends for a cell of its own.

//@ let SPACE = global
//@ let SHARED = (rs + i - lid)
//@ let OWN = (cs + i)
//@ let BEFORE =
//@ let AFTER =
//@ let OWNER = lid == 0
//@ let RIVAL = group[j] == group
