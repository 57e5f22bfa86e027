// A version of OpenCL C: the compiler says that it is that one, and has its address spaces, its
// structures and its library.

//@ dialect $VERSION
constant int squares[] = {0, 1, 4, 9};
typedef struct { int whole; float real; } pair;
float total(pair both) { return both.whole + both.real; }

//@ a: int 0..3
//@ r: int
//@ case a structure and a constant array
pair both = {squares[a], 2.0f};
r = total(both);  //= a * a + 2

// The macro came with 1.2.
//@ case __OPENCL_C_VERSION__()
#if $NUMBER < 120
r = $NUMBER;
#else
r = __OPENCL_C_VERSION__;
#endif
//= $NUMBER
