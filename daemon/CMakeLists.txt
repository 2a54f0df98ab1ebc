# This folder wires the others together and has no hot loops. Smaller code means less memory and fewer page faults.
add_compile_options($<$<CONFIG:Release>:-Os>)

tenon_library(tenon_daemon . tenon_rpc tenon_storage tenon_providers tenon_tools spdlog::spdlog_header_only
              lib::absl_time_zone lib::cmark-gfm-extensions lib::pcre2-8 lib::yaml-cpp lib::gumbo lib::z)
# But for these, which go through all of a project's symbols or vectors.
set_source_files_properties(map/graph.cpp map/ranking.cpp map/vectors.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
target_include_directories(tenon_daemon SYSTEM PRIVATE ${valijson_INCLUDE})
target_compile_definitions(tenon_daemon PRIVATE VALIJSON_USE_EXCEPTIONS=1)
tenon_embed(tenon_daemon agent/system.md)
tenon_embed(tenon_daemon agent/summary.md)
tenon_embed(tenon_daemon agent/init.md)
foreach(script snapshot touch settle)
  tenon_embed(tenon_daemon browser/${script}.js)
endforeach()
file(GLOB built_in CONFIGURE_DEPENDS extensions/built_in/*.md chat_page/sites/*.json chat_page/page.js)
foreach(file ${built_in})
  tenon_embed(tenon_daemon ${file})
endforeach()

add_executable(tenond main.cpp)
target_link_libraries(tenond PRIVATE tenon_daemon)
tenon_order_functions(tenond)
