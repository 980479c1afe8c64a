typedef struct { struct { int calls; } counts; } Tally;
