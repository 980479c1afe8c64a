/* Buffers, images and allocations. */

static void *allocation(void) {
    NEED(CL_DEVICE_SVM_CAPABILITIES);
    return clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
}

static cl_int read_rectangle(size_t *origin, size_t *region, size_t row_pitch) {
    return clEnqueueReadBufferRect(queue, buffer(0), CL_TRUE, origin, SIZES(0, 0, 0), region, row_pitch, 0, 0, 0, host, NO_EVENTS);
}

static cl_int read_image(cl_mem from, size_t *region, size_t row_pitch) {
    return clEnqueueReadImage(queue, from, CL_TRUE, SIZES(0, 0, 0), region, row_pitch, 0, host, NO_EVENTS);
}

CASE(wrong_memory_kind, CL_INVALID_MEM_OBJECT) { TRY(read_image(W(buffer(0), image(0)), SIZES(1, 1, 1), 0)); }

CASE(wrong_memory_kind__sub_buffer, CL_INVALID_MEM_OBJECT) { MAKE(part(W(part(buffer(0), 0, 0, 64), buffer(0)), 0, 0, 4)); }

CASE(out_of_range, CL_INVALID_VALUE) { TRY(clEnqueueCopyBuffer(queue, buffer(0), buffer(0), 0, 96, W(4001, 4000), NO_EVENTS)); }

CASE(out_of_range__rectangle, CL_INVALID_VALUE) { TRY(read_rectangle(SIZES(60, W(61, 60), 0), SIZES(4, 4, 1), 64)); }

CASE(out_of_range__image, CL_INVALID_VALUE) { TRY(read_image(image(0), SIZES(8, W(9, 8), 1), 0)); }

CASE(out_of_range__sub_buffer, CL_INVALID_VALUE) { MAKE(part(buffer(0), 0, 2048, W(2049, 2048))); }

CASE(out_of_range__allocation, NO_STATUS) { TRY(clEnqueueSVMMemFill(queue, (char *)allocation() + 4000, "x", 1, W(97, 96), NO_EVENTS)); }

CASE(empty_region, CL_INVALID_VALUE) { TRY(read_image(image(0), SIZES(8, 8, W(0, 1)), 0)); }

CASE(empty_region__sub_buffer, CL_INVALID_BUFFER_SIZE) { MAKE(part(buffer(0), 0, 0, W(0, 1))); }

CASE(bad_pitch, CL_INVALID_VALUE) { TRY(read_rectangle(SIZES(0, 0, 0), SIZES(16, 4, 1), W(15, 16))); }

CASE(bad_pitch__image, CL_INVALID_VALUE) { TRY(read_image(image(0), SIZES(8, 8, 1), W(8, 32))); }

CASE(bad_pitch__new_image, CL_INVALID_IMAGE_DESCRIPTOR) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, 8, 8, 2, .image_row_pitch = 64, .image_slice_pitch = W(256, 512)};
    MAKE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, host, &status));
}

CASE(copy_overlap, CL_MEM_COPY_OVERLAP) {
    cl_mem memory = buffer(0);
    TRY(clEnqueueCopyBuffer(queue, memory, memory, 0, W(63, 64), 64, NO_EVENTS));
}

CASE(copy_overlap__sub_buffers, CL_MEM_COPY_OVERLAP) {
    cl_mem whole = buffer(0);
    TRY(clEnqueueCopyBuffer(queue, part(whole, 0, 0, 4096), part(whole, 0, 2048, 2048), W(2040, 2032), 0, 16, NO_EVENTS));
}

/* The twin's rows lie between each other. */
CASE(copy_overlap__rectangles, CL_MEM_COPY_OVERLAP) {
    cl_mem memory = buffer(0);
    TRY(clEnqueueCopyBufferRect(queue, memory, memory, SIZES(0, 0, 0), SIZES(W(7, 8), 0, 0), SIZES(8, 4, 1), 16, 0, 16, 0, NO_EVENTS));
}

CASE(format_mismatch, CL_IMAGE_FORMAT_MISMATCH) {
    cl_mem other = shaped_image(0, CL_RGBA, W(CL_FLOAT, CL_UNORM_INT8), 8);
    TRY(clEnqueueCopyImage(queue, image(0), other, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(1, 1, 1), NO_EVENTS));
}

CASE(misaligned_sub_buffer, CL_MISALIGNED_SUB_BUFFER_OFFSET) {
    MAKE(part(buffer(0), 0, limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / W(16, 8), 4));
}

CASE(inherited_access, CL_INVALID_VALUE) { MAKE(part(buffer(CL_MEM_READ_ONLY), W(CL_MEM_READ_WRITE, CL_MEM_READ_ONLY), 0, 4)); }

CASE(image_size, CL_INVALID_IMAGE_SIZE) { MAKE(shaped_image(0, CL_RGBA, CL_UNORM_INT8, limit(CL_DEVICE_IMAGE2D_MAX_WIDTH) + W(1, 0))); }

CASE(image_format, CL_IMAGE_FORMAT_NOT_SUPPORTED) {
    MAKE(shaped_image(0, W(CL_RGBx, CL_RGBA), W(CL_UNORM_INT_101010, CL_UNORM_INT8), 8));
}

CASE(out_of_range__image_of_a_buffer, CL_INVALID_IMAGE_DESCRIPTOR) {
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D_BUFFER, W(1025, 1024), .buffer = buffer(0)};
    MAKE(clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &shape, NULL, &status));
}

CASE(null_pointer__slice_pitch, CL_INVALID_VALUE) {
    cl_mem deep = clCreateImage3D(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, 2, 2, 2, 0, 0, NULL, NULL);
    size_t row, slice;
    void *mapped = clEnqueueMapImage(queue, deep, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), SIZES(2, 2, 2), &row, W(NULL, &slice), NO_EVENTS, &status);
    TRY(status);
    OK(clEnqueueUnmapMemObject(queue, deep, mapped, NO_EVENTS));
}

CASE(sampler_modes, NO_STATUS) { MAKE(clCreateSampler(context, W(CL_FALSE, CL_TRUE), CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, &status)); }

CASE(svm_flags, NO_STATUS) {
    allocation();
    pretend(CL_DEVICE_SVM_CAPABILITIES, "1");
    clSVMAlloc(context, CL_MEM_READ_WRITE | W(CL_MEM_SVM_FINE_GRAIN_BUFFER, 0), 4, 0);
}

CASE(not_mapped, CL_INVALID_VALUE) {
    cl_mem memory = buffer(0);
    TRY(clEnqueueUnmapMemObject(queue, memory, (char *)map(memory, CL_MAP_READ, 0, 8) + W(4, 0), NO_EVENTS));
}

CASE(map_overlap, CL_INVALID_OPERATION) {
    cl_mem memory = buffer(0);
    void *first = map(memory, CL_MAP_WRITE, 0, 64), *second = map(memory, CL_MAP_WRITE, W(63, 64), 64);
    TRY(status);
    OK(clEnqueueUnmapMemObject(queue, memory, first, NO_EVENTS) || clEnqueueUnmapMemObject(queue, memory, second, NO_EVENTS));
}

CASE(bad_free, NO_STATUS) {
    void *memory = allocation();
    clSVMFree(context, memory);
    clSVMFree(context, W(memory, NULL));
}
