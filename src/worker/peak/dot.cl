// Each lane of x and y holds four signed bytes, whose dot product is added to that lane of z.
// Some processors saturate the sum for nothing, and others not.
int dot4_1(int x, int y, int z) { return dot_4x8packed_ss_int(x, y) + z; }
int dot4_sat_1(int x, int y, int z) { return dot_acc_sat_4x8packed_ss_int(x, y, z); }

#define WIDER(F, W, HALF)                                                          \
    int##W F##_##W(int##W x, int##W y, int##W z) {                                 \
        return (int##W)(F##_##HALF(x.lo, y.lo, z.lo), F##_##HALF(x.hi, y.hi, z.hi)); \
    }
#define WIDTHS(F) WIDER(F, 2, 1) WIDER(F, 4, 2) WIDER(F, 8, 4) WIDER(F, 16, 8)

WIDTHS(dot4)
WIDTHS(dot4_sat)

