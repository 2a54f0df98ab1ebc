from checking import equal, output, unchanged

unchanged("main.c", "geometry.c", "geometry.h")
output("make", "clean")
output("make")
equal(output("./diagonal"), "5\n")
