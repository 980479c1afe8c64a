kernel void run(global int *p) { *p = twice(*p) + __LINE__; }
