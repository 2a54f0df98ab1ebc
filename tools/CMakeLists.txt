tenon_library(tenon_tools . tenon_types)
