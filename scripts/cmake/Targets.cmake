# How tenon's own targets are declared.

# Lets `target` and whatever links it include the files of `folder`, by their path from the project's root.
# The root itself is on no include path, so including a folder that a target does not link fails to compile.
function(tenon_expose target folder)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${folder} ${root}/${path} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# Adds the sources under `folder` but main.cpp. Those of one folder are compiled a dozen at a time, as they share most of
# their templates: so a name in an unnamed namespace must be the only one of its kind in the folder.
function(tenon_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    list(LENGTH in_${group} earlier)
    list(APPEND in_${group} ${source})
    math(EXPR batch "${earlier} / 12")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group}_${batch})
  endforeach()
endfunction()

# A static library of every source file under `folder` but main.cpp. Further arguments are what it links.
function(tenon_library target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  string(REGEX REPLACE "/$" "" folder ${folder})
  add_library(${target} STATIC)
  tenon_sources(${target} ${folder})
  tenon_expose(${target} ${folder})
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# The kernel maps a program 64 KB at a time. With the functions of an ordinary turn side by side, that is a third less
# memory, and fewer page faults. scripts/order lists them; a name that is gone does no harm.
function(tenon_order_functions target)
  set(order ${PROJECT_SOURCE_DIR}/scripts/cmake/ordinary_turn.txt)
  if(TENON_LLD AND CMAKE_BUILD_TYPE STREQUAL Release)
    target_link_options(${target} PRIVATE "SHELL:-Xlinker \"--symbol-ordering-file=${order}\""
                        LINKER:--no-warn-symbol-ordering,-z,keep-text-section-prefix)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${order})
  endif()
endfunction()

# Embeds a text file: `#include "NAME.inc"`, with the file's whole name, is its content as a string literal.
function(tenon_embed target file)
  cmake_path(ABSOLUTE_PATH file)
  cmake_path(GET file FILENAME name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
