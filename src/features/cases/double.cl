// The type that the following files compute in, and the integers of its size.

//@ let T = double
//@ let INT = long
//@ let UINT = ulong
