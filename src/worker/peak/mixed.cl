// A multiply-add whose factors are rounded to half precision. Otherwise a compiler could convert them
// once for all steps.
#define float1 float
#define convert_float1 convert_float
#define convert_half1 convert_half
#define ROUNDED(W, x) convert_float##W(convert_half##W(x))
#define MIXED(W) \
    float##W mixed_##W(float##W x, float##W y, float##W z) { return ROUNDED(W, x) * ROUNDED(W, y) + z; }

MIXED(1) MIXED(2) MIXED(4) MIXED(8) MIXED(16)

