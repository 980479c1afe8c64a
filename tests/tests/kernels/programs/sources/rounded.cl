// In single precision this is 0.
#define GAP (1.0 + 1e-9 - 1.0)

kernel void run(global int *p) { *p = GAP > 0; }
