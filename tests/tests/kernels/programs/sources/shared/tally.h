struct Tally { struct { int calls; } counts; };
