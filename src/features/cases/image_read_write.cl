// One kernel reads a pixel and writes it back. The fence lets it read its own write.

//@ dialect newest
//@ for F:T:DATA in $KINDS
//@ a: $T 1..1000
//@ r: $T 2000..3000
//@ with image 2D_READ_WRITE RGBA/$DATA
//@ case read_image$F and write_image$F(2D, RGBA/$DATA)
write_image$F(image, AT_2D, read_image$F(image, AT_2D) + a4);
atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
write_image$F(image, AT_2D, read_image$F(image, AT_2D) + a4);  //= r + 2 * a
