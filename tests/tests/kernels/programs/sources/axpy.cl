#include "tally.h"

typedef struct Tally Calls;
typedef struct { REAL by, add; } Line;

kernel void axpy(Line line, global REAL *values, REAL last, local REAL *scratch, global Calls *tally) {
    *scratch = *values * line.by + line.add;
    *values = *scratch + last;
    tally->counts.calls++;
}
