// Independent chains of multiply-adds. compute.rs defines TYPE, names the kernels and checks their
// output. `one` and `zero` are arguments, so nothing can be folded. If they had to be converted
// from int, they would lie in a vector register, which keeps RDNA3 from issuing two steps at once.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#define VECTOR_1 TYPE
#define VECTOR_2 JOIN(TYPE, 2)
#define VECTOR_4 JOIN(TYPE, 4)
#define VECTOR_8 JOIN(TYPE, 8)
#define VECTOR_16 JOIN(TYPE, 16)

#define LANES_1 0
#define LANES_2 (int2)(0, 1)
#define LANES_4 (int4)(0, 1, 2, 3)
#define LANES_8 (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define LANES_16 (int16)(LANES_8, LANES_8 + 8)

#define INTS_1 convert_int
#define INTS_2 convert_int2
#define INTS_4 convert_int4
#define INTS_8 convert_int8
#define INTS_16 convert_int16

SUMS(int)

// Chains come in pairs. F gets a pair, the chain after it, and one more argument.
#define PAIRS_2(F, z) F(0, 1, 0, z)
#define PAIRS_4(F, z) F(0, 1, 2, z) F(2, 3, 0, z)
#define PAIRS_8(F, z) F(0, 1, 2, z) F(2, 3, 4, z) F(4, 5, 6, z) F(6, 7, 0, z)
#define PAIRS_12(F, z) \
    F(0, 1, 2, z) F(2, 3, 4, z) F(4, 5, 6, z) F(6, 7, 8, z) F(8, 9, 10, z) F(10, 11, 0, z)

// Every lane starts from a value of its own, or a compiler could compute one for all.
#define FIRST(c, W) first + (TYPE)(c * W)

// Each chain counts by itself.
#define START_scale(c, d, next, W) VECTOR_##W x##c = FIRST(c, W), x##d = FIRST(d, W);
#define STEP_scale(c, d, next, OP) x##c = OP(x##c, a, b); x##d = OP(x##d, a, b);
#define B_scale (one + zero)

// The chains feed each other, so that steps cannot be merged even in integers. The first of a pair
// counts, and the second stays at `one`. Some GPUs issue two such accumulations at once.
#define START_ring(c, d, next, W) VECTOR_##W x##c = FIRST(c, W), x##d = a;
#define STEP_ring(c, d, next, OP) x##c = OP(x##d, x##d, x##c); x##d = OP(x##next, b, x##d);
#define B_ring zero

#define PLUS(c, d, next, W) + INTS_##W(x##c) + INTS_##W(x##d)
#define TIMES_4(x) x x x x
#define TIMES_16(x) TIMES_4(TIMES_4(x))
#define plain(x, y, z) (x * y + z)

#define KERNEL(NAME, W, CHAINS, OP, FORM, UNROLL, BARRIER)                       \
    kernel void NAME(global uint *out, int loops, ARGUMENT one, ARGUMENT zero) { \
        int offset = (int)(get_global_id(0) % 16) - 1024;                        \
        VECTOR_##W a = (TYPE)one, b = (TYPE)B_##FORM;                            \
        VECTOR_##W first = JOIN(convert_, VECTOR_##W)(LANES_##W + offset);       \
        PAIRS_##CHAINS(START_##FORM, W)                                          \
        for (int step = 0; step < 16 * loops; step += UNROLL) {                  \
            TIMES_##UNROLL(PAIRS_##CHAINS(STEP_##FORM, OP))                      \
            if (BARRIER) barrier(CLK_LOCAL_MEM_FENCE);                           \
        }                                                                        \
        out[get_global_id(0)] += sum_##W(0 PAIRS_##CHAINS(PLUS, W));             \
    }

