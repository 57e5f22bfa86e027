// An image has a pixel for each work item. These are its coordinates, by the image's shape.

#define AT_1D i
#define AT_1D_BUFFER i
#define AT_1D_ARRAY (int2)(i % 32, i / 32)
#define AT_2D (int2)(i % 16, i / 16)
#define AT_2D_ARRAY (int4)(i % 8, i / 8 % 4, i / 32, 0)
#define AT_3D AT_2D_ARRAY
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

// A function's suffix, the type that it computes in, and a format that holds that type as it is.
//@ let KINDS = f:float:FLOAT i:int:SIGNED_INT32 ui:uint:UNSIGNED_INT32
