from checking import passes_c_check

passes_c_check("size.c")
