tenon_library(tenon_tools . tenon_rpc grammars lib::editorconfig lib::re2 lib::stb lib::webp lib::expat lib::z)
