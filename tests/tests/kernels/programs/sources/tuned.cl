#ifndef ROWS
#define ROWS 4
#endif
#define LANES (2 * 8)
#define HALF_TURN M_PI_F
#define LEAST (-0x7FFFFFFFFFFFFFFFL - 1)
#define TENTH 0.1
#define VAST 1e300
#define THIRD (-1. / 3)
constant uint MASK = ~0u;
enum { FIRST = 5, SECOND };

// Nothing takes these two, but a host may use them.
typedef struct { int cells[ROWS]; } Column;
enum Mode {
#ifdef WITH_TRACE
    TRACE,
#endif
    QUIET
};

kernel void run(global int *p) {
    *p = *p * SCALE + step;
#ifdef BONUS
    *p += 1000;
#endif
#ifdef cl_khr_fp64
    *p = 0;
#endif
#include BODY
}
