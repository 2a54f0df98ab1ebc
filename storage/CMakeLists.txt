tenon_library(tenon_storage . tenon_types lib::sqlite3 lib::zstd OpenSSL::Crypto ${CMAKE_DL_LIBS})
foreach(part sessions models library family automation gateway)
  tenon_embed(tenon_storage schema/${part}.sql)
endforeach()
