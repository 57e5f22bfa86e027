// The host writes or reads the buffer, and the kernel the image.

//@ for F:T:DATA in $KINDS
//@ a: $T 0..1000
//@ r: $T 2000..3000
//@ with image 2D_READ RGBA/$DATA in a buffer
//@ case read_image$F(2D from a buffer, RGBA/$DATA)
r4 = read_image$F(image, nearest, AT_2D);  //= a

//@ with image 2D_WRITE RGBA/$DATA in a buffer
//@ case write_image$F(2D from a buffer, RGBA/$DATA)
write_image$F(image, AT_2D, a4);  //= a
