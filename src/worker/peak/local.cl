// Each work item adds up 16 vectors of a tile in local memory for each loop. It starts at its own, so
// that neighbours read side by side, and goes round and round. local.rs defines TILE_WORDS.

#define float1 float
#define uint1 uint
#define as_uint1 as_uint

SUMS(uint)

#define READ_4(W, first)           \
    a += as_uint##W(at[first]);     \
    b += as_uint##W(at[first + 1]); \
    c += as_uint##W(at[first + 2]); \
    d += as_uint##W(at[first + 3]);

// The tile's first 16 vectors follow it again, so that no loop has to wrap in its middle. The number of
// its last vector is an argument, or a compiler could see that the reads repeat.
#define KERNEL(W)                                                                                 \
    kernel void local_##W(global uint *out, uint loops, global const float##W *data, uint last) { \
        local float##W tile[TILE_WORDS / W + 16];                                                 \
        uint item = get_local_id(0);                                                              \
        for (uint index = item; index <= last + 16; index += get_local_size(0))                   \
            tile[index] = data[index & last];                                                     \
        barrier(CLK_LOCAL_MEM_FENCE);                                                             \
        uint##W a = 0, b = 0, c = 0, d = 0;                                                       \
        for (uint loop = 0; loop < loops; loop++) {                                               \
            local const float##W *at = tile + ((item + 16 * loop) & last);                        \
            READ_4(W, 0) READ_4(W, 4) READ_4(W, 8) READ_4(W, 12)                                  \
        }                                                                                         \
        out[get_global_id(0)] += sum_##W(a + b + c + d);                                          \
    }

