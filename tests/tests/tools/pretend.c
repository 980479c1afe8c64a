/* A layer that makes a driver look poorer than it is. The variable PRETEND_ and a key in hex holds the answer of the
   platform or the device to that key: a number, or else a text. With PRETEND_SLOW, setting an argument takes a while.
   With PRETEND_FLAG, a buffer may have a flag that no registry has. With PRETEND_IMMUTABLE, only immutable images have formats.
   With PRETEND_UNRESTRICTED, each memory object has CL_MEM_ACCESS_FLAGS_UNRESTRICTED_INTEL.
   With PRETEND_FULL, no buffer can be made, and no free be enqueued. With PRETEND_FAULT, each wait fails, as after a kernel's fault on a GPU.
   PRETEND_LOST_MARKER holds the number of a marker that fails. */

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_icd_dispatch own, next;

/* `size` is that of the driver's own answer. */
static int answers(cl_uint key, size_t size, size_t room, void *value, size_t *size_out) {
    char name[32];
    sprintf(name, "PRETEND_%x", key);
    const char *text = getenv(name);
    if (!text) return 0;
    cl_ulong number = strtoull(text, NULL, 10), numbers[] = {number, number, number};
    if (!isdigit(*text)) size = strlen(text) + 1;
    if (value) memcpy(value, isdigit(*text) ? (const void *)numbers : text, size < room ? size : room);
    if (size_out) *size_out = size;
    return 1;
}

static cl_int platform_info(cl_platform_id platform, cl_uint key, size_t room, void *value, size_t *size_out) {
    return answers(key, 0, room, value, size_out) ? CL_SUCCESS : next.clGetPlatformInfo(platform, key, room, value, size_out);
}

static cl_int device_info(cl_device_id device, cl_uint key, size_t room, void *value, size_t *size_out) {
    size_t size = 0;
    next.clGetDeviceInfo(device, key, 0, NULL, &size);
    return answers(key, size, room, value, size_out) ? CL_SUCCESS : next.clGetDeviceInfo(device, key, room, value, size_out);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (getenv("PRETEND_SLOW")) usleep(300000);
    return next.clSetKernelArg(kernel, index, size, value);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    if (getenv("PRETEND_FULL")) return *status = CL_MEM_OBJECT_ALLOCATION_FAILURE, NULL;
    return next.clCreateBuffer(context, getenv("PRETEND_FLAG") ? flags & ~(1ul << 60) : flags, size, host, status);
}

static cl_int enqueue_free(cl_command_queue queue, cl_uint count, void **all, void (*free)(cl_command_queue, cl_uint, void **, void *), void *data,
                           cl_uint waits, const cl_event *events, cl_event *event) {
    return getenv("PRETEND_FULL") ? CL_OUT_OF_HOST_MEMORY : next.clEnqueueSVMFree(queue, count, all, free, data, waits, events, event);
}

static cl_int image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room, cl_image_format *formats, cl_uint *count) {
    const cl_mem_flags immutable = 1 << 6;
    if (!getenv("PRETEND_IMMUTABLE")) return next.clGetSupportedImageFormats(context, flags, type, room, formats, count);
    if (flags & immutable) return next.clGetSupportedImageFormats(context, CL_MEM_READ_ONLY, type, room, formats, count);
    if (count) *count = 0;
    return CL_SUCCESS;
}

static cl_int memory_info(cl_mem memory, cl_mem_info key, size_t room, void *value, size_t *size_out) {
    cl_int status = next.clGetMemObjectInfo(memory, key, room, value, size_out);
    if (!status && value && key == CL_MEM_FLAGS && getenv("PRETEND_UNRESTRICTED")) *(cl_mem_flags *)value |= 1 << 25;
    return status;
}

static cl_int finish(cl_command_queue queue) {
    cl_int status = next.clFinish(queue);
    return getenv("PRETEND_FAULT") ? CL_OUT_OF_RESOURCES : status;
}

static cl_int wait_for(cl_uint count, const cl_event *events) {
    cl_int status = next.clWaitForEvents(count, events);
    return getenv("PRETEND_FAULT") ? CL_OUT_OF_RESOURCES : status;
}

static cl_int marker(cl_command_queue queue, cl_uint waits, const cl_event *events, cl_event *event) {
    static int count;
    const char *lost = getenv("PRETEND_LOST_MARKER");
    if (!lost || ++count != atoi(lost)) return next.clEnqueueMarkerWithWaitList(queue, waits, events, event);
    cl_context context;
    next.clFinish(queue);
    next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    *event = next.clCreateUserEvent(context, NULL);
    return next.clSetUserEventStatus(*event, CL_OUT_OF_RESOURCES);
}

cl_int clGetLayerInfo(cl_layer_info key, size_t room, void *value, size_t *size_out) {
    if (key != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (value) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
    if (size_out) *size_out = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out, const cl_icd_dispatch **table) {
    *count_out = count < sizeof own / sizeof(void *) ? count : sizeof own / sizeof(void *);
    memcpy(&next, target, *count_out * sizeof(void *));
    own = next;
    own.clGetPlatformInfo = platform_info;
    own.clGetDeviceInfo = device_info;
    own.clSetKernelArg = set_argument;
    own.clCreateBuffer = create_buffer;
    own.clEnqueueSVMFree = enqueue_free;
    own.clGetSupportedImageFormats = image_formats;
    own.clGetMemObjectInfo = memory_info;
    own.clFinish = finish;
    own.clWaitForEvents = wait_for;
    own.clEnqueueMarkerWithWaitList = marker;
    *table = &own;
    return CL_SUCCESS;
}
