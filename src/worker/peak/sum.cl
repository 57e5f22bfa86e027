// Defines sum_1 to sum_16, which add up the lanes of a vector of T.
#define SUMS(T)                                      \
    T sum_1(T v) { return v; }                       \
    T sum_2(T##2 v) { return v.lo + v.hi; }          \
    T sum_4(T##4 v) { return sum_2(v.lo + v.hi); }   \
    T sum_8(T##8 v) { return sum_4(v.lo + v.hi); }   \
    T sum_16(T##16 v) { return sum_8(v.lo + v.hi); }

