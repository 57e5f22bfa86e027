// Each launch reads the start of the data once, and adds it up for bandwidth.rs to check.

#define float1 float
#define uint1 uint
#define as_uint1 as_uint

SUMS(uint)

// Four chains of reads, APART from each other, that begin at FIRST and move on by STRIDE.
#define KERNEL(NAME, W, FIRST, APART, STRIDE)                                           \
    kernel void NAME##_##W(global uint *out, uint loops, global const float##W *data) { \
        size_t group = get_local_size(0);                                               \
        global const float##W *at = data + FIRST;                                       \
        uint##W a = 0, b = 0, c = 0, d = 0;                                             \
        for (uint loop = 0; loop < loops; loop++, at += STRIDE) {                       \
            a += as_uint##W(at[0]);                                                     \
            b += as_uint##W(at[APART]);                                                 \
            c += as_uint##W(at[APART * 2]);                                             \
            d += as_uint##W(at[APART * 3]);                                             \
        }                                                                               \
        out[get_global_id(0)] += sum_##W(a + b + c + d);                                \
    }

// A CPU wants each work item to walk through memory, and a GPU neighbours to read side by side.
#define contiguous(W) KERNEL(contiguous, W, get_global_id(0) * loops * 4, loops, 1)
#define coalesced(W) \
    KERNEL(coalesced, W, get_group_id(0) * group * loops * 4 + get_local_id(0), group, group * 4)

