// On a CPU, only whole work groups run at once, and an operation that is not atomic goes wrong only
// if they overlap. So these last some milliseconds. The loop is short, since llvmpipe ends long ones.

#define EIGHT_TIMES(statement) statement statement statement statement statement statement statement statement
//@ let OFTEN = for (int round = 0; round < 2000; round++)
//@ needs cpu
//@ a: $SIGNED 1..99
//@ r: $SIGNED 100000..999999

//@ for F:SIGN in add:+ sub:-
//@ case $ATOM_$F(global $SIGNED)
$OFTEN { EIGHT_TIMES($ATOM_$F((volatile global $SIGNED *)rs, a);) }
//= i == 0 ? r $SIGN 16000 * sum(1, a[j]) : r

//@ for F:SIGN in inc:+ dec:-
//@ case $ATOM_$F(global $SIGNED)
$OFTEN { EIGHT_TIMES($ATOM_$F((volatile global $SIGNED *)rs);) }
//= i == 0 ? r $SIGN 16000 * 128 : r
