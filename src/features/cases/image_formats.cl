// Reading and writing a 2D image in each data type.

// Of a pixel's N channels, number K in memory is the vector's PART.
//@ for ORDER:N:K:PART in $ORDERS
//@ r: float
//@ with image 2D_READ $ORDER/$DATA
//@ let STORED = a[$N * i + $K]

//@ for DATA:A:ONE in UNORM_INT8:uchar:255.0 UNORM_INT16:ushort:65535.0 SNORM_INT8:char:127.0 SNORM_INT16:short:32767.0
//@ a: $A
//@ case read_imagef(2D, $ORDER/$DATA)
r = read_imagef(image, nearest, AT_2D).$PART;  //~~ max($STORED / $ONE, -1)

//@ for DATA:A:F:T in FLOAT:float:f:float HALF_FLOAT:stored_half:f:float SIGNED_INT8:char:i:int SIGNED_INT16:short:i:int SIGNED_INT32:int:i:int UNSIGNED_INT8:uchar:ui:uint UNSIGNED_INT16:ushort:ui:uint UNSIGNED_INT32:uint:ui:uint
//@ a: $A 0..127
//@ r: $T 2000..3000
//@ case read_image$F(2D, $ORDER/$DATA)
r = read_image$F(image, nearest, AT_2D).$PART;  //= $STORED

// The other channels get 0.
//@ with image 2D_WRITE $ORDER/$DATA
//@ a: $T 0..100
//@ r: $A 101..120
//@ case write_image$F(2D, $ORDER/$DATA)
$T4 pixel = 0;
pixel.$PART = a;
write_image$F(image, AT_2D, pixel);  //= i % $N == $K ? a[i / $N] : 0

// The specification allows an error of 0.6 in rounding, so the value is just above a whole step.
//@ for DATA:A:ONE in UNORM_INT8:uchar:255.0 UNORM_INT16:ushort:65535.0 SNORM_INT8:char:127.0 SNORM_INT16:short:32767.0
//@ a: float 0..100
//@ case write_imagef(2D, $ORDER/$DATA)
float4 pixel = 0;
pixel.$PART = (a + 0.1f) / $ONEf;
write_imagef(image, AT_2D, pixel);  //= i % $N == $K ? a[i / $N] : 0
