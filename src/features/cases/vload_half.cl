// Halves as a format in memory, which every device has. Without a suffix, the rounding mode is the
// device's own.

//@ for N in 2 4 8 16
//@ for MODE in rte rtz rtp rtn
//@ for F in load loada
//@ a: stored_half -900.0..900.0
//@ r: float 1000.0..2000.0
r = vload_half(i, as);  //= a
//@ case v$F_half$N
if (i * $N < 128) ((global float$N *)rs)[i] = v$F_half$N(i, as);  //= a

//@ for F in store storea
//@ a: float -900.0..900.0
//@ r: stored_half 1000.0..2000.0
vstore_half(a, i, rs);  //~ a
vstore_half_$MODE(a, i, rs);  //= $MODE(a)
//@ case v$F_half$N
if (i * $N < 128) v$F_half$N(((global float$N *)as)[i], i, rs);  //~ a
//@ case v$F_half$N_$MODE
if (i * $N < 128) v$F_half$N_$MODE(((global float$N *)as)[i], i, rs);  //= $MODE(a)

// Three halves are packed by the plain functions, and take the room of four in the aligned ones.
//@ needs 1.1
//@ case vstore_half3
if (i * 3 < 128) vstore_half3((float3)(as[3 * i], as[3 * i + 1], as[3 * i + 2]), i, rs);  //~ a
vstorea_half3(a4.xyz, i, rs);  //~ i % 4 == 3 ? found : a
//@ case vstore_half3_$MODE
if (i * 3 < 128) vstore_half3_$MODE((float3)(as[3 * i], as[3 * i + 1], as[3 * i + 2]), i, rs);
//= $MODE(a)
vstorea_half3_$MODE(a4.xyz, i, rs);  //= i % 4 == 3 ? found : $MODE(a)
//@ a: stored_half -900.0..900.0
//@ r: float 1000.0..2000.0
r = vload_half3(i, as).z;  //= a[3 * i + 2]
r = vloada_half3(i, as).z;  //= a[4 * i + 2]
