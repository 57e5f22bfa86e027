// Minimum, maximum and logic. Each function is tried under contention, and then on a cell of the
// work item's own for the old value that it returns.

//@ for T in $SIGNED $UNSIGNED
//@ for F:FOLD in min:least max:most
//@ a: $T -20000..20000
//@ c: $T
//@ r: $T 1000..9999
//@ case $ATOM_$F($SPACE $T)
$BEFORE
$ATOM_$F($SHARED, a);
$AFTER  //= $OWNER ? $F(r, $FOLD($RIVAL, a[j])) : r

//@ for T in $UNSIGNED
//@ a: $T
//@ case $ATOM_xor($SPACE $T)
$BEFORE
$ATOM_xor($SHARED, a);
$AFTER  //= $OWNER ? r ^ bit_xor($RIVAL, a[j]) : r

// With one bit each, the work items do not settle every bit between them.
//@ a: $T 4..20
//@ case $ATOM_or($SPACE $T)
$BEFORE
$ATOM_or($SHARED, ($T)1 << a);
$AFTER  //= $OWNER ? r | bit_or($RIVAL, 1 << a[j]) : r

//@ case $ATOM_and($SPACE $T)
$BEFORE
$ATOM_and($SHARED, ~(($T)1 << a));
$AFTER  //= $OWNER ? r & bit_and($RIVAL, ~(1 << a[j])) : r

//@ for F in min max and or xor
//@ case $ATOM_$F($SPACE $T)
*$OWN = r;
r = $ATOM_$F($OWN, a) + 1;  //= r + 1
