tenon_library(tenon_tools . tenon_types lib::editorconfig lib::stb lib::webp)
