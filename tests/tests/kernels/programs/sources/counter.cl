#include <tally.h>

kernel void count(global Tally *tally) { tally->counts.calls += 10; }
