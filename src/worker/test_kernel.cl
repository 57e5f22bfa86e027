// Each work item turns one input word into a result for each type, and for a few maths functions.
// Those come from a library of the driver's, which can be missing or broken. test_kernel.rs checks them.

// Exact in a type whose significand holds BITS + 2 bits.
#define AFFINE(TYPE, BITS, x) (uint)((TYPE)((x) >> (32 - BITS)) * (TYPE)3 + (TYPE)7)

kernel void test(global const uint *in, global uint *out) {
    uint x = in[get_global_id(0)] ^ NONCE;
    global uint *results = out + 8 * get_global_id(0);
    results[0] = x * 2654435761u + 1;
    results[1] = AFFINE(float, 22, x);
#ifdef WITH_DOUBLE
    results[2] = AFFINE(double, 30, x);
#endif
#ifdef WITH_HALF
    results[3] = AFFINE(half, 9, x);
#endif
    float real = (float)(x >> 22) / 512 + 1;
    results[4] = as_uint(exp(real));
    results[5] = as_uint(log(real));
    results[6] = as_uint(sqrt(real));
    results[7] = as_uint(atan(real));
}
