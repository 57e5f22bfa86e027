// The atomic functions on 64 bits.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
//@ let ATOM = atom
//@ let SIGNED = long
//@ let UNSIGNED = ulong
