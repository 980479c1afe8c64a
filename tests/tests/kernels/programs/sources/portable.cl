typedef struct { int keys[3]; bool is_last; } Page;
typedef struct { char tag; union { global int *unused; int value; }; size_t length; } Node;
// A driver may have a macro for the name of a built-in function.
typedef struct { uint depth; uint step; } Hit;

int first(private const int *row) { return row[0]; }
int forward(const int *row) { return first(row); }

kernel void run(global int *p, global const Page *page, global const Node *node, Hit hit) {
    int row[1] = {page->is_last + node->value + node->length + hit.depth + hit.step};
#if defined(cl_amd_media_ops)
    *p = amd_bitalign(forward(row), forward(row), 31u);
#elif defined(__NV_CL_C_VERSION)
    asm("shl.b32 %0, %1, 1;" : "=r"(row[0]) : "r"(row[0]));
    *p = forward(row);
#else
    *p = rotate(forward(row), 1);
#endif
}

#if __OPENCL_VERSION__ >= 120 && defined(__IMAGE_SUPPORT__)
kernel void width(read_only image2d_t image, global int *p) { *p = get_image_width(image); }
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { half by; } Factor;
kernel void halves(Factor factor, global half *p) { *p *= factor.by; }
#endif

#define depth 0
#undef step
#define step 0
