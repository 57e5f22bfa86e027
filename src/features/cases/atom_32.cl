// The names that the extensions give to the atomic functions. A compiler only warns of a pragma
// for an extension that it lacks.

#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
//@ let ATOM = atom
//@ let SIGNED = int
//@ let UNSIGNED = uint
