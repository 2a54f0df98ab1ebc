tenon_library(tenon_tools . tenon_types lib::editorconfig lib::re2 lib::stb lib::webp)
