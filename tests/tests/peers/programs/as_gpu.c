/* Preloaded, it makes any device pass for a GPU of AMD's, since rust-gpu-tools takes no other kind but NVIDIA's. */

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
    (void)type;
    return NEXT(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, size_t room, void *value, size_t *size) {
    cl_int status = NEXT(clGetDeviceInfo)(device, key, room, value, size);
    if (status == CL_SUCCESS && key == CL_DEVICE_VENDOR_ID && value) *(cl_uint *)value = 0x1002;
    return status;
}
