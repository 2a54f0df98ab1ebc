from checking import passes_c_check, unchanged

unchanged("queue.h")
passes_c_check("-Dfree=counted_free", "queue.c")
