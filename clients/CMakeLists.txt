# The commands and the terminal UI call each other, so they are one library.
tenon_library(tenon_cli cli tenon_rpc CLI11::CLI11 lib::cmark-gfm-extensions)
tenon_sources(tenon_cli ${CMAKE_CURRENT_SOURCE_DIR}/tui)
tenon_expose(tenon_cli ${CMAKE_CURRENT_SOURCE_DIR}/tui)

add_executable(tenon cli/main.cpp)
target_link_libraries(tenon PRIVATE tenon_cli)
tenon_order_functions(tenon)
add_dependencies(tenon tenond)

# Loading libc is a tenth of the time to a first request. The client looks up no host or user, so it can be static
# wherever all of its libraries are.
set(CMAKE_REQUIRED_LIBRARIES lib::cmark-gfm-extensions lib::utf8proc lib::xxhash)
check_linker_flag(CXX -static-pie TENON_STATIC_CLIENT)
set_target_properties(tenon PROPERTIES WHOLLY_STATIC "${TENON_STATIC_CLIENT}")

# The daemon serves the pages from beside its own folder. web/build.js makes them.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tenon)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/web/dist ${PROJECT_BINARY_DIR}/lib/tenon/web SYMBOLIC)
