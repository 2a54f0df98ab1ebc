tenon_library(tenon_cli cli tenon_rpc CLI11::CLI11)

add_executable(tenon cli/main.cpp)
target_link_libraries(tenon PRIVATE tenon_cli)
add_dependencies(tenon tenond)
install(TARGETS tenon)
