// A depth image has one channel, and its functions take and give a scalar.

#pragma OPENCL EXTENSION cl_khr_depth_images : enable

//@ dialect newest
//@ for SHAPE in 2D 2D_ARRAY
//@ a: float 0.1..0.9
//@ r: float 0.95..0.99
//@ with image $SHAPE_READ DEPTH/FLOAT
//@ case read_imagef($SHAPE, DEPTH/FLOAT)
r = read_imagef(image, nearest, AT_$SHAPE);  //~ a

//@ with image $SHAPE_WRITE DEPTH/FLOAT
//@ case write_imagef($SHAPE, DEPTH/FLOAT)
write_imagef(image, AT_$SHAPE, a);  //~ a
