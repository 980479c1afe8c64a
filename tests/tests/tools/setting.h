/* What the programs of this folder start with. */

#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OK(call) \
    do { \
        cl_int outcome = (call); \
        if (outcome != CL_SUCCESS) fprintf(stderr, "%s gave %d\n", #call, outcome), exit(3); \
    } while (0)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;

static inline void set_up(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}

static inline cl_program built(cl_context owner, const char *source) {
    cl_program program = clCreateProgramWithSource(owner, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}
