tenon_library(tenon_storage . tenon_types lib::sqlite3 lib::zstd OpenSSL::Crypto ${CMAKE_DL_LIBS})
