// Reading and writing each shape of image. A case applies only if the device lists its format.

constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t repeating = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;

//@ for F:T:DATA in $KINDS
//@ a: $T 0..1000
//@ r: $T 2000..3000
//@ for SHAPE in 2D 3D 2D_ARRAY 1D 1D_ARRAY
//@ with image $SHAPE_READ RGBA/$DATA
//@ case read_image$F($SHAPE, RGBA/$DATA)
r4 = read_image$F(image, nearest, AT_$SHAPE);  //= a

//@ for SHAPE in 2D 2D_ARRAY 1D 1D_ARRAY 1D_BUFFER
//@ with image $SHAPE_WRITE RGBA/$DATA
//@ case write_image$F($SHAPE, RGBA/$DATA)
write_image$F(image, AT_$SHAPE, a4);  //= a

//@ needs 1.2
//@ for SHAPE in 2D 1D_BUFFER
//@ with image $SHAPE_READ RGBA/$DATA
//@ case read_image$F($SHAPE, RGBA/$DATA, no sampler)
r4 = read_image$F(image, AT_$SHAPE);  //= a

//@ a: float 0..1000
//@ r: int
//@ with image 2D_ARRAY_READ RGBA/FLOAT
r = get_image_array_size(image);  //= 4
//@ needs
//@ with image 3D_READ RGBA/FLOAT
r = get_image_depth(image);  //= 4
//@ with image 2D_READ RGBA/FLOAT
r = get_image_width(image);  //= 16
r = get_image_height(image);  //= 8
r = get_image_dim(image).y;  //= 8
r = get_image_channel_order(image) == CLK_RGBA;  //= 1

// A kernel asks about an image that it also reads, and one driver errs only then.
//@ case get_image_channel_data_type(less CLK_FLOAT)
r = get_image_channel_data_type(image) - CLK_FLOAT + (read_imagef(image, nearest, AT_2D).x < 0);
//= a < 0

// A GPU filters with few bits.
//@ a: uchar
//@ r: float
//@ with image 2D_READ RGBA/UNORM_INT8
//@ case read_imagef(linear filter)
r = read_imagef(image, linear, (float2)(i % 16 + 1.0f, i / 16 + 0.5f)).x;
//~~ (a[4 * i] + a[4 * (i % 16 < 15 ? i + 1 : i)]) / 510.0
//@ case read_imagef(repeating)
r = read_imagef(image, repeating, (float2)((i % 16 + 16.5f) / 16, (i / 16 + 0.5f) / 8)).x;
//~~ a[4 * i] / 255.0
