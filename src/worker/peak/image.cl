// Each launch reads the first pixels of the image once, and adds up their bits for image.rs to check.
// The image has 2 to the power of `shift` columns.

SUMS(uint)

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

// Where the pixel with a number lies. Textures are often stored in squares, such as these of 16 by 16.
#define IN_ROWS(n) (int2)((n) & ((1 << shift) - 1), (n) >> shift)
#define IN_SQUARES(n) \
    (int2)(((n) >> 4 & ((1 << shift) - 16)) | ((n) & 15), ((n) >> shift & ~15) | ((n) >> 4 & 15))

#define READ(PLACE, n) as_uint4(read_imagef(image, nearest, PLACE(n)))

// Four chains of reads, APART from each other, that begin at FIRST and move on by four times that.
#define KERNEL(NAME, PLACE, FIRST, APART)                                                      \
    kernel void NAME(global uint *out, uint loops, read_only image2d_t image, uint shift) {    \
        uint group = get_local_size(0), at = FIRST;                                            \
        uint4 a = 0, b = 0, c = 0, d = 0;                                                      \
        for (uint loop = 0; loop < loops; loop++, at += 4 * APART) {                           \
            a += READ(PLACE, at);                                                              \
            b += READ(PLACE, at + APART);                                                      \
            c += READ(PLACE, at + 2 * APART);                                                  \
            d += READ(PLACE, at + 3 * APART);                                                  \
        }                                                                                      \
        out[get_global_id(0)] += sum_4(a + b + c + d);                                         \
    }

#define SIDE_BY_SIDE get_group_id(0) * group * loops * 4 + get_local_id(0)
#define contiguous(NAME) KERNEL(NAME, IN_ROWS, get_global_id(0) * loops * 4, 1)
#define coalesced(NAME) KERNEL(NAME, IN_ROWS, SIDE_BY_SIDE, group)
#define squares(NAME) KERNEL(NAME, IN_SQUARES, SIDE_BY_SIDE, group)

