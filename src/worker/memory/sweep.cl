// Checks that memory holds one pattern while writing the next. sweeper.rs defines WIDTH and BLOCK.
// `report` gets the number of wrong words, the first of them, their bits, and the words visited.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define WORDS JOIN(uint, WIDTH)

#define LANES_4 (uint4)(0, 1, 2, 3)
#define LANES_16 (uint16)(LANES_4, LANES_4 + 4, LANES_4 + 8, LANES_4 + 12)

// The vector at this address. Each step can be undone, so different addresses get different words.
// Only one number is multiplied, since a CPU cannot multiply vectors as fast as it reads them.
WORDS pattern(uint address, uint seed, uint key) {
    WORDS word = JOIN(LANES_, WIDTH) * 0x9E3779B9u + (address * 0x9E3779B9u + seed);
    word ^= word >> 15;
    return (word + (word << 9)) ^ key;
}

// Each group takes BLOCK words from `start` on, up to `end`. `base` is the buffer's own address.
kernel void sweep(global WORDS *memory, global uint *report, uint start, uint end, uint base,
                  uint checks, uint old_seed, uint old_key, uint new_seed, uint new_key) {
    uint from = start + (uint)get_group_id(0) * BLOCK, to = min(from + BLOCK, end);
    uint stride = (uint)get_local_size(0) * WIDTH;
    WORDS count = 0, first = UINT_MAX, bits = 0;
    for (uint at = from + (uint)get_local_id(0) * WIDTH; at < to; at += stride) {
        if (checks) {
            WORDS wrong = memory[at / WIDTH] ^ pattern(at + base, old_seed, old_key);
            // All ones where the word is wrong.
            WORDS is_wrong = JOIN(as_, WORDS)(wrong != 0);
            count -= is_wrong;
            first = min(first, (JOIN(LANES_, WIDTH) + at) | ~is_wrong);
            bits |= wrong;
        }
        memory[at / WIDTH] = pattern(at + base, new_seed, new_key);
    }
    if (any(bits != 0)) {
        uint counts[WIDTH], firsts[WIDTH], all_bits[WIDTH];
        JOIN(vstore, WIDTH)(count, 0, counts);
        JOIN(vstore, WIDTH)(first, 0, firsts);
        JOIN(vstore, WIDTH)(bits, 0, all_bits);
        for (int lane = 0; lane < WIDTH; lane++) {
            atomic_add(report, counts[lane]);
            atomic_min(report + 1, firsts[lane]);
            atomic_or(report + 2, all_bits[lane]);
        }
    }
    if (get_local_id(0) == 0) atomic_add(report + 3, to - from);
}
