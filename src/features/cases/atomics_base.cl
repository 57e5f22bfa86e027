// Adding and exchanging. Each function is tried under contention, and then on a cell of the work
// item's own for the old value that it returns.

//@ for T in $SIGNED
//@ a: $T 1..99
//@ c: $T
//@ r: $T 100000..999999

//@ case $ATOM_add($SPACE $T)
$BEFORE
for (int round = 0; round < 100; round++) $ATOM_add($SHARED, a);
$AFTER  //= $OWNER ? r + 100 * sum($RIVAL, a[j]) : r

//@ case $ATOM_sub($SPACE $T)
$BEFORE
$ATOM_sub($SHARED, a);
$AFTER  //= $OWNER ? r - sum($RIVAL, a[j]) : r

//@ for F:SIGN in inc:+ dec:-
//@ case $ATOM_$F($SPACE $T)
*$OWN = r;
r = $ATOM_$F($OWN) + 9;  //= r + 9

//@ case $ATOM_$F($SPACE $T)
$BEFORE
$ATOM_$F($SHARED);
$AFTER  //= $OWNER ? r $SIGN count($RIVAL) : r

//@ case $ATOM_xchg($SPACE $T)
$BEFORE
$ATOM_xchg($SHARED, a);
$AFTER  //= !($OWNER) ? r : some($RIVAL, a[j] == found) ? found : a

// A try fails only if another has succeeded, so this many are enough.
//@ case $ATOM_cmpxchg($SPACE $T)
$BEFORE
$T guess = 0;
for (int tries = 0; tries < 1000; tries++) {
    $T old = $ATOM_cmpxchg($SHARED, guess, guess + a);
    if (old == guess) break;
    guess = old;
}
$AFTER  //= $OWNER ? r + sum($RIVAL, a[j]) : r

//@ for F in add sub xchg
//@ case $ATOM_$F($SPACE $T)
*$OWN = r;
r = $ATOM_$F($OWN, a) + 1;  //= r + 1
