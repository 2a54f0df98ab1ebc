tenon_library(tenon_daemon . tenon_rpc tenon_storage tenon_providers tenon_tools spdlog::spdlog_header_only)
tenon_embed(tenon_daemon agent/system.md)

add_executable(tenond main.cpp)
target_link_libraries(tenond PRIVATE tenon_daemon)
install(TARGETS tenond)
