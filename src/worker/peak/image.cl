// Each launch reads the first pixels of the image once, and adds up their bits for image.rs to check.
// The image has 2 to the power of `shift` columns.

SUMS(uint)

constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

// Where the pixel with a number lies. Textures are often stored in squares, such as these of 16 by 16.
#define IN_ROWS(n) (int2)((n) & ((1 << shift) - 1), (n) >> shift)
#define IN_SQUARES(n) \
    (int2)(((n) >> 4 & ((1 << shift) - 16)) | ((n) & 15), ((n) >> shift & ~15) | ((n) >> 4 & 15))

// The reads begin at FIRST, and move on by STRIDE. There is one call in the loop, since pocl 7 inlines
// only that, and is then twice as fast.
#define KERNEL(NAME, PLACE, FIRST, STRIDE)                                                  \
    kernel void NAME(global uint *out, uint loops, read_only image2d_t image, uint shift) { \
        uint group = get_local_size(0), at = FIRST;                                         \
        uint4 sum = 0;                                                                      \
        for (uint loop = 0; loop < loops; loop++, at += STRIDE)                             \
            sum += as_uint4(read_imagef(image, nearest, PLACE(at)));                        \
        out[get_global_id(0)] += sum_4(sum);                                                \
    }

#define SIDE_BY_SIDE get_group_id(0) * group * loops + get_local_id(0)
#define contiguous(NAME) KERNEL(NAME, IN_ROWS, get_global_id(0) * loops, 1)
#define coalesced(NAME) KERNEL(NAME, IN_ROWS, SIDE_BY_SIDE, group)
#define squares(NAME) KERNEL(NAME, IN_SQUARES, SIDE_BY_SIDE, group)

