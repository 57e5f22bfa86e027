// The type that the following files compute in, and the integers of its size.

//@ let T = float
//@ let INT = int
//@ let UINT = uint
