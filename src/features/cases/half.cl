// The type that the following files compute in, and the integers of its size.

//@ let T = half
//@ let INT = short
//@ let UINT = ushort
