// A layer that gives the loader its own table back. What it adds to a call is the loader's work alone.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

cl_int clGetLayerInfo(cl_layer_info key, size_t size, void *value, size_t *size_ret) {
    if (key != CL_LAYER_API_VERSION || size != sizeof(cl_layer_api_version)) {
        return CL_INVALID_VALUE;
    }
    *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint length, const cl_icd_dispatch *target, cl_uint *length_ret,
                   const cl_icd_dispatch **table_ret) {
    *length_ret = length;
    *table_ret = target;
    return CL_SUCCESS;
}
