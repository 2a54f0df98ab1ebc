# Three targets, so that a client links no TLS.
tenon_library(tenon_types types Boost::json fmt::fmt lib::utf8proc lib::xxhash Threads::Threads)
set_source_files_properties(types/version.cpp PROPERTIES COMPILE_DEFINITIONS TENON_VERSION="${PROJECT_VERSION}")

tenon_library(tenon_rpc rpc tenon_types)

tenon_library(tenon_net net tenon_types Boost::url OpenSSL::SSL)

# Each struct that starts with its `name` on the wire gets its TypeScript type. `ninja typescript` writes them.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} types/*methods.hpp)
foreach(header ${headers})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(REGEX MATCHALL "struct [A-Za-z :]+ {\n  static constexpr [^ ]+ name " found "${text}")
  list(TRANSFORM found REPLACE "^struct ([A-Za-z]+).*" "\\1")
  list(APPEND named ${found})
  string(APPEND includes "#include \"${header}\"\n")
endforeach()
list(JOIN named ", " named)
file(CONFIGURE OUTPUT named.inc
     CONTENT "${includes}namespace tenon::method {\nusing Named = boost::mp11::mp_list<${named}>;\n}\n")

add_executable(print_typescript EXCLUDE_FROM_ALL typescript/main.cpp)
set_target_properties(print_typescript PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(print_typescript PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(print_typescript PRIVATE -O0)
target_link_libraries(print_typescript PRIVATE tenon_types)
add_custom_target(typescript print_typescript > ${PROJECT_SOURCE_DIR}/clients/web/src/protocol.ts)
