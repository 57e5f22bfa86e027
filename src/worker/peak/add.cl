// The least that a kernel can do and still be seen to have run.
kernel void add(global uint *word, uint amount) {
    *word += amount;
}
