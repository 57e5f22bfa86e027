// The host reads level 1 of two.

#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
#pragma OPENCL EXTENSION cl_khr_mipmap_image_writes : enable
//@ dialect newest
//@ needs 2.0
//@ for F:T:DATA in $KINDS
//@ a: $T 0..1000
//@ r: $T 2000..3000
//@ with image 2D_WRITE RGBA/$DATA in a mipmap
//@ case write_image$F(2D, RGBA/$DATA, with a level)
write_image$F(image, AT_2D, 1, a4);  //= a
