// For the atomics that follow: all the work items contend for r[0].
//
// SHARED points to the cell that they contend for, and BEFORE and AFTER stand around its use. OWN points
// to a cell that a work item has to itself. In a formula, OWNER says that this
// result is the shared cell, and RIVAL that work item j contends for it.

//@ let SPACE = global
//@ let SHARED = rs
//@ let OWN = (cs + i)
//@ let BEFORE =
//@ let AFTER =
//@ let OWNER = i == 0
//@ let RIVAL = 1
