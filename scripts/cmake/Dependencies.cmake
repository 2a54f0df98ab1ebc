# Libraries come from the distribution. They are linked statically where it allows, because each shared library
# slows every start. OpenSSL stays shared, so that it gets the system's security updates.
find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json url)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_path(valijson_INCLUDE valijson/validator.hpp REQUIRED)

function(tenon_find_library name header)
  find_path(${name}_INCLUDE ${header} REQUIRED)
  find_library(${name}_LIBRARY NAMES lib${name}.a ${name} REQUIRED)
  add_library(lib::${name} UNKNOWN IMPORTED)
  set_target_properties(lib::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE})
endfunction()

tenon_find_library(sqlite3 sqlite3.h)
tenon_find_library(zstd zstd.h)
tenon_find_library(xxhash xxhash.h)
tenon_find_library(utf8proc utf8proc.h)
tenon_find_library(editorconfig editorconfig/editorconfig.h)
tenon_find_library(pcre2-8 pcre2.h)
target_link_libraries(lib::editorconfig INTERFACE lib::pcre2-8)
tenon_find_library(stb stb/stb_image.h)
tenon_find_library(webp webp/decode.h)
tenon_find_library(yaml-cpp yaml-cpp/yaml.h)
tenon_find_library(cmark-gfm cmark-gfm.h)
tenon_find_library(cmark-gfm-extensions cmark-gfm-core-extensions.h)
target_link_libraries(lib::cmark-gfm-extensions INTERFACE lib::cmark-gfm)

include(Grammars)
