// The pixels are in level 1 of two. The sampler comes from the host, and takes the nearest level.

#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
//@ dialect newest
//@ needs 2.0
//@ let MIDDLE = (float2)((i % 16 + 0.5f) / 16, (i / 16 + 0.5f) / 8)
//@ for F:T:DATA in $KINDS
//@ a: $T 0..1000
//@ r: $T 2000..3000
//@ with image 2D_READ RGBA/$DATA in a mipmap
//@ case read_image$F(2D, RGBA/$DATA, with a level)
r4 = read_image$F(image, sampler, $MIDDLE, 1.0f);  //= a

// From one work item to the next is one pixel of level 1.
//@ case read_image$F(2D, RGBA/$DATA, with gradients)
r4 = read_image$F(image, sampler, $MIDDLE, (float2)(1.0f / 16, 0), (float2)(0, 1.0f / 8));  //= a

//@ r: int
//@ with image 2D_READ RGBA/FLOAT in a mipmap
r = get_image_num_mip_levels(image);  //= 2
