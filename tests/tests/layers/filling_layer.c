/* A layer that puts a function of its own in every slot, as the tracers of others do. Only one of them works. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

static const cl_icd_dispatch *next;
static cl_icd_dispatch table;

static cl_int refuse(void) { return CL_INVALID_OPERATION; }

static cl_int get_platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    return next->clGetPlatformIDs(room, ids, count);
}

cl_int clGetLayerInfo(cl_layer_info key, size_t room, void *reply, size_t *size_ret) {
    if (key != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    *(cl_layer_api_version *)reply = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint length, const cl_icd_dispatch *target, cl_uint *length_ret, const cl_icd_dispatch **table_ret) {
    *length_ret = sizeof table / sizeof(void *);
    for (cl_uint slot = 0; slot < *length_ret; slot++) ((void **)&table)[slot] = refuse;
    table.clGetPlatformIDs = get_platform_ids;
    next = target;
    *table_ret = &table;
    return CL_SUCCESS;
}
