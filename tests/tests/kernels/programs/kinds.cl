typedef enum { ADD, NEGATE = -3 } operation;
typedef struct { float3 position; char kind; } particle;

/// Applies an operation.
kernel void apply(operation chosen, particle by, int2 steps, constant int *from, global int *to) {
    size_t at = get_global_id(0);
    to[at] = chosen == NEGATE ? -from[at] : from[at] + by.position.z + by.kind + steps.y;
}

kernel void advance(global particle *all) { all->position += 1; all->kind++; }

kernel void untyped(global void *bytes, global int *maybe) { *(global int *)bytes = maybe ? 1 : 2; }

kernel void widen(global const half *from, global float *to) { *to = vload_half(1, from); }

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global long *values, local long *scratch) {
    scratch[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = scratch[3 - get_local_id(0)];
}

kernel void place(global uint4 *out) {
    if (get_local_id(0) + get_local_id(1) + get_local_id(2) + get_group_id(0) + get_group_id(1) + get_group_id(2) == 0)
        *out = (uint4)(get_work_dim(), get_global_offset(1), get_local_size(1), get_global_size(2));
}

kernel void slice(read_only image3d_t volume, sampler_t sampler, write_only image2d_t picture) {
    write_imageui(picture, (int2)(0, 0), read_imageui(volume, sampler, (int4)(1, 1, 9, 0)));
}

kernel void add_lanes(global float4 *lanes, global const float *maybe) { *lanes += maybe ? *maybe : 1; }

kernel void count(global uint *sizes) { *sizes = get_global_size(0); }

kernel void increment(global uint *values) { ++*values; }

kernel void twice(global uint *values) { values[get_global_id(0)] *= 2; }

typedef int apart __attribute__((aligned(32)));
typedef struct {
    char tag;
    apart far;
    union { int whole; float real; };
    struct { short low, high; } ranges[2];
} nested;

kernel void gather(const nested from, global int rows[][4]) {
    rows[1][2] = from.tag + from.far + from.whole + from.ranges[1].high;
}
