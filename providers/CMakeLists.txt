tenon_library(tenon_providers . tenon_net)
