// Reading and writing an image in halves.

//@ a: half 0..1000
//@ r: half 1100..2000
//@ with image 2D_READ RGBA/HALF_FLOAT
//@ case read_imageh(2D, RGBA/HALF_FLOAT)
r4 = read_imageh(image, nearest, AT_2D);  //= a

//@ with image 2D_WRITE RGBA/HALF_FLOAT
//@ case write_imageh(2D, RGBA/HALF_FLOAT)
write_imageh(image, AT_2D, a4);  //= a
