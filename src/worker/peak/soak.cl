// Turns pairs of values round an ellipse, by two shears a step. They neither grow nor die away, all
// their bits keep changing, and an error stays in them. soak.rs defines WIDTH and CLASSES.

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

kernel void soak(global uint *out, int loops, global const VECTOR *operands, float a, float b) {
    global const VECTOR *own = operands + 12 * ((uint)get_global_id(0) % CLASSES);
    PAIRS(START)
    for (int step = 0; step < 16 * loops; step += 8) {
        TIMES_4(PAIRS(SHEAR_X) PAIRS(SHEAR_Y) PAIRS(SHEAR_X) PAIRS(SHEAR_Y))
    }
    out[get_global_id(0)] += JOIN(sum_, WIDTH)(0 PAIRS(PLUS));
}
