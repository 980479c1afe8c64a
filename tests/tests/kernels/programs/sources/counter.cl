#include <tally.h>

kernel void count(global struct Tally *tally) { tally->counts.calls += 10; }
