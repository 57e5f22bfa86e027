// Writing a 3D image.

#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif
//@ for F:T:DATA in $KINDS
//@ a: $T 0..1000
//@ r: $T 2000..3000
//@ with image 3D_WRITE RGBA/$DATA
//@ case write_image$F(3D, RGBA/$DATA)
write_image$F(image, AT_3D, a4);  //= a
