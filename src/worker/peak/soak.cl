// Loads arithmetic and memory at once. soak.rs defines WIDTH, WORDS, STEPS and CLASSES.
//
// The arithmetic turns pairs of values round an ellipse, by two shears a step. They neither grow nor
// die away, all their bits keep changing, and an error stays in them.
//
// The memory is in rows, with four vectors of noise for each work item of a group. In every lane the
// four add up to a number that names their place. Each visit checks that sum and inverts all the bits,
// so it finds a flipped bit, a wrong address and a lost write.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR JOIN(float, WIDTH)
#define INTS JOIN(convert_int, WIDTH)

SUMS(uint)

#define PAIRS(F) F(0) F(1) F(2) F(3) F(4) F(5)
#define START(p) VECTOR x##p = own[2 * p], y##p = own[2 * p + 1];
#define SHEAR_X(p) x##p = a * y##p + x##p;
#define SHEAR_Y(p) y##p = b * x##p + y##p;
#define PLUS(p) + JOIN(as_uint, WIDTH)(INTS(x##p) + INTS(y##p))
#define TIMES_4(x) x x x x

#define WRONG 0x80000000u

// `launches` counts those so far for each work item, and gets the bit WRONG after a bad sum. The
// visits are numbered from `first_visit`, and go round and round the rows, a power of two of them.
kernel void soak(global uint *out, uint loops, global const VECTOR *operands, float a, float b,
                 global WORDS *memory, global uint *launches, uint first_visit, uint rows) {
    uint id = get_global_id(0), item = get_local_id(0), group = get_local_size(0);
    uint visit = first_visit + ((launches[id] & ~WRONG) * get_num_groups(0) + get_group_id(0)) * loops;
    WORDS wrong = 0;
    global const VECTOR *own = operands + 12 * (id % CLASSES);
    PAIRS(START)
    for (uint loop = 0; loop < loops; loop++, visit++) {
        uint row = visit & (rows - 1), place = row * group + item + 1;
        global WORDS *at = memory + 4 * row * group + item;
        WORDS p = at[0], q = at[group], r = at[2 * group], s = at[3 * group];
        wrong |= (p + q + r + s) ^ (visit & rows ? ~place - 3 : place);
        at[0] = ~p;
        at[group] = ~q;
        at[2 * group] = ~r;
        at[3 * group] = ~s;
        for (int step = 0; step < STEPS; step += 8) {
            TIMES_4(PAIRS(SHEAR_X) PAIRS(SHEAR_Y) PAIRS(SHEAR_X) PAIRS(SHEAR_Y))
        }
    }
    out[id] += JOIN(sum_, WIDTH)(0 PAIRS(PLUS));
    launches[id] = (launches[id] + 1) | (any(wrong != 0) ? WRONG : 0);
}
