// The least that a device must do.

//@ a: uint
//@ b: uint
//@ r: uint
//@ case addition
r = a + b;  //= a + b
