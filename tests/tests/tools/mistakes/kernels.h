/* Programs, kernels and launches. */

CASE(build_failed, CL_BUILD_PROGRAM_FAILURE) {
    const char *source = W("kernel void k(void) { misspelt; }", "kernel void k(void) {}");
    TRY(clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL, NULL, NULL, NULL));
}

CASE(program_in_use, CL_INVALID_OPERATION) {
    cl_program program = built(context, SOURCE);
    cl_kernel made = clCreateKernel(program, "load", NULL);
    if (!wrong) OK(clReleaseKernel(made));
    TRY(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

CASE(not_buildable, CL_INVALID_OPERATION) {
    cl_program programs[] = {unbuilt(), clCreateProgramWithSource(context, 1, (const char *[]){"int f(void) { return 1; }"}, NULL, NULL)};
    for (int at = wrong; at < 2; at++) OK(clCompileProgram(programs[at], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    MAKE(clLinkProgram(context, 0, NULL, NULL, 2, programs, NULL, NULL, &status));
}

CASE(not_built, CL_INVALID_PROGRAM_EXECUTABLE) { MAKE(clCreateKernel(W(unbuilt(), built(context, SOURCE)), "store", &status)); }

CASE(no_such_kernel, CL_INVALID_KERNEL_NAME) { MAKE(clCreateKernel(built(context, SOURCE), W("Store", "store"), &status)); }

CASE(no_such_kernel__rebuilt, CL_INVALID_KERNEL_NAME) {
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){"kernel void NAME(int n) {}"}, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "-DNAME=earlier", NULL, NULL));
    cl_kernel earlier = clCreateKernel(program, "earlier", NULL);
    OK(clSetKernelArg(earlier, 0, 4, host) || clReleaseKernel(earlier) || clBuildProgram(program, 0, NULL, "-DNAME=later", NULL, NULL));
    MAKE(clCreateKernel(program, W("earlier", "later"), &status));
}

CASE(reply_too_small__kernels, CL_INVALID_VALUE) {
    TRY(clCreateKernelsInProgram(built(context, WITHOUT_PARAMETERS), W(1, 2), (cl_kernel *)host, NULL));
}

CASE(argument_index, CL_INVALID_ARG_INDEX) { TRY(clSetKernelArg(kernel("store"), W(1, 0), sizeof(cl_mem), NULL)); }

CASE(argument_size, CL_INVALID_ARG_SIZE) { TRY(clSetKernelArg(kernel("saxpy"), 0, W(sizeof(double), sizeof(float)), host)); }

CASE(argument_size__in_a_loop, CL_INVALID_ARG_SIZE) {
    cl_kernel saxpy = kernel("saxpy");
    for (int round = 0; round < 1000; round++) clSetKernelArg(saxpy, 0, W(8, 4), host);
}

CASE(argument_size__local, CL_INVALID_ARG_SIZE) {
    pretend(CL_PLATFORM_VERSION, "OpenCL 3.0 pretended");
    TRY(clSetKernelArg(kernel("scratch"), 0, W(0, 4), NULL));
}

CASE(argument_size__buffer, CL_INVALID_ARG_SIZE) { TRY(clSetKernelArg(kernel("store"), 0, W(4096, sizeof(cl_mem)), host)); }

CASE(argument_kind, CL_INVALID_ARG_VALUE) { TRY(clSetKernelArg(kernel("scratch"), 0, 8, W(host, NULL))); }

CASE(argument_kind__image, CL_INVALID_MEM_OBJECT) {
    TRY(clSetKernelArg(kernel("look"), 0, sizeof(cl_mem), &(cl_mem){W(buffer(0), image(0))}));
}

CASE(wrong_handle_type__sampler, CL_INVALID_SAMPLER) {
    void *sampler = clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
    TRY(clSetKernelArg(kernel("look"), 1, sizeof sampler, &(void *){W((void *)buffer(0), sampler)}));
}

CASE(argument_access, CL_INVALID_ARG_VALUE) {
    TRY(clSetKernelArg(kernel("look"), 0, sizeof(cl_mem), &(cl_mem){image(W(CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE))}));
}

/* The twin's copy has the arguments of its original. */
CASE(unset_argument, CL_INVALID_KERNEL_ARGS) {
    cl_kernel saxpy = kernel("saxpy");
    cl_mem memory = buffer(0);
    OK(clSetKernelArg(saxpy, 0, sizeof(float), host) || clSetKernelArg(saxpy, 1, sizeof memory, &memory));
    if (!wrong) OK(clSetKernelArg(saxpy, 2, sizeof memory, &memory));
    TRY(launch(queue, W(saxpy, clCloneKernel(saxpy, NULL)), 1, 0));
}

CASE(released_argument, NO_STATUS) {
    cl_mem memory = buffer(0);
    cl_kernel load = kernel_on("load", memory);
    if (wrong) OK(clReleaseMemObject(memory));
    TRY(launch(queue, load, 1, 0));
    OK(clReleaseMemObject(memory));
}

CASE(work_dimensions, CL_INVALID_WORK_DIMENSION) {
    TRY(clEnqueueNDRangeKernel(queue, kernel("nothing"), W(4, 3), NULL, SIZES(1, 1, 1, 1), NULL, NO_EVENTS));
}

CASE(global_size, CL_INVALID_GLOBAL_OFFSET) {
    TRY(clEnqueueNDRangeKernel(queue, kernel("nothing"), 1, SIZES(W(SIZE_MAX, 8)), SIZES(2), NULL, NO_EVENTS));
}

CASE(global_size__zero, CL_INVALID_GLOBAL_WORK_SIZE) {
    pretend(CL_DEVICE_VERSION, W("OpenCL 2.0 pretended", "OpenCL 2.1 pretended"));
    TRY(launch(queue, kernel("nothing"), W(0, 1), 0));
}

CASE(indivisible_size, CL_INVALID_WORK_GROUP_SIZE) { TRY(launch(queue, kernel("nothing"), W(100, 96), 48)); }

/* The twin's work-groups may differ in size. */
CASE(indivisible_size__by_language, CL_INVALID_WORK_GROUP_SIZE) {
    NEED(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT);
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){WITHOUT_PARAMETERS}, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, W("-cl-std=CL1.2", "-cl-std=CL3.0"), NULL, NULL));
    TRY(launch(queue, clCreateKernel(program, "nothing", NULL), 100, 48));
}

CASE(group_size, CL_INVALID_WORK_GROUP_SIZE) {
    cl_kernel nothing = kernel("nothing");
    size_t most;
    OK(clGetKernelWorkGroupInfo(nothing, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL));
    size_t *sizes = SIZES(most, W(8, 1));
    TRY(clEnqueueNDRangeKernel(queue, nothing, 2, NULL, sizes, sizes, NO_EVENTS));
}

CASE(group_dimension, CL_INVALID_WORK_ITEM_SIZE) {
    pretend(CL_DEVICE_MAX_WORK_ITEM_SIZES, "16");
    TRY(launch(queue, kernel("nothing"), 32, W(32, 16)));
}

CASE(required_group_size, CL_INVALID_WORK_GROUP_SIZE) { TRY(launch(queue, kernel("in_fours"), 8, W(8, 4))); }

CASE(local_memory, CL_OUT_OF_RESOURCES) {
    cl_kernel scratch = kernel("scratch");
    OK(clSetKernelArg(scratch, 0, W(limit(CL_DEVICE_LOCAL_MEM_SIZE) + 4096, limit(CL_DEVICE_LOCAL_MEM_SIZE) / 2), NULL));
    TRY(launch(queue, scratch, 1, 1));
}

CASE(local_memory__own_array, CL_OUT_OF_RESOURCES) {
    char source[300];
    cl_ulong most = limit(CL_DEVICE_LOCAL_MEM_SIZE);
    sprintf(source, "kernel void k(global int *p, local int *more) { local int own[%lu]; own[p[0]] = more[p[1]] = 1;"
                    " barrier(CLK_LOCAL_MEM_FENCE); p[2] = own[p[1]] + more[p[0]]; }", most / 8);
    cl_kernel made = clCreateKernel(built(context, source), "k", NULL);
    cl_mem zeros = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, host, NULL);
    OK(clSetKernelArg(made, 0, sizeof zeros, &zeros) || clSetKernelArg(made, 1, W(most * 3 / 4, 64), NULL));
    TRY(launch(queue, made, 1, 1));
}

/* Room for no kernel is enough for a program that has none. */
CASE(reply_too_small__no_kernels, CL_INVALID_VALUE) {
    cl_program program = built(context, W(SOURCE, "int f(void) { return 1; }"));
    status = clCreateKernelsInProgram(program, 0, (cl_kernel *)host, NULL);
    if (status && !wrong) skip("this part of the specification");
    TRY(status);
}
