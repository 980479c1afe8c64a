#define TILE 8

/// Multiplies two square matrices. Each tile needs `TILE * TILE` elements.
kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void multiply(float scale, global const float *a, global const float *b, global float *product,
              local float *a_tile, local float *b_tile) {
    size_t size = get_global_size(0), column = get_global_id(0), row = get_global_id(1);
    size_t x = get_local_id(0), y = get_local_id(1);
    float sum = 0;
    for (size_t start = 0; start < size; start += TILE) {
        a_tile[y * TILE + x] = a[row * size + start + x];
        b_tile[y * TILE + x] = b[(start + y) * size + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t k = 0; k < TILE; k++) sum += a_tile[y * TILE + k] * b_tile[k * TILE + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * size + column] = scale * sum;
}
