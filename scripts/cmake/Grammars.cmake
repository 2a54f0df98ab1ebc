# tree-sitter's grammars are their makers' npm packages, pinned in scripts/grammars. Only their C sources are used.
enable_language(C)
tenon_find_library(tree-sitter tree_sitter/api.h)

set(grammars ${PROJECT_SOURCE_DIR}/scripts/grammars)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${grammars}/package-lock.json)
if(NOT "${grammars}/node_modules/.package-lock.json" IS_NEWER_THAN "${grammars}/package-lock.json"
   OR NOT EXISTS ${grammars}/node_modules/.package-lock.json)
  message(STATUS "Installing tree-sitter's grammars with npm")
  execute_process(COMMAND npm ci --ignore-scripts --legacy-peer-deps --no-audit --no-fund --loglevel=error
                  WORKING_DIRECTORY ${grammars} RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "tree-sitter's grammars could not be installed (${failure}). With npm on the PATH, run\n"
                        "  npm ci --prefix ${grammars} --ignore-scripts --legacy-peer-deps\nand configure again.")
  endif()
endif()

function(tenon_grammar_sources target folder)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "-O1;-g0;-w;-ffunction-sections;-fdata-sections"
                        C_COMPILER_LAUNCHER "${CMAKE_CXX_COMPILER_LAUNCHER}" EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${target} PRIVATE ${grammars}/node_modules/${folder})
endfunction()

# Policy parses every command, so this one is linked as it is.
add_library(grammars STATIC)
tenon_grammar_sources(grammars tree-sitter-bash/src ${grammars}/node_modules/tree-sitter-bash/src/parser.c
                      ${grammars}/bash_scanner.c)
target_link_libraries(grammars INTERFACE lib::tree-sitter lib::zstd)

# Adds the function unpack_NAME to `grammars`. `folder` is below node_modules, and holds parser.c.
function(tenon_packed_grammar name folder)
  file(GLOB scanner ${grammars}/node_modules/${folder}/scanner.c)
  set(work ${PROJECT_BINARY_DIR}/grammars/${name})
  add_executable(pack_${name})
  tenon_grammar_sources(pack_${name} ${folder} ${grammars}/pack.c ${scanner})
  set_target_properties(pack_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${work})
  target_compile_options(pack_${name} PRIVATE -O0)
  target_link_libraries(pack_${name} PRIVATE lib::zstd)
  add_custom_command(OUTPUT ${work}/packed.inc COMMAND pack_${name} ${work}/packed.inc DEPENDS pack_${name})

  add_library(grammar_${name} STATIC)
  tenon_grammar_sources(grammar_${name} ${folder} ${grammars}/unpack.c ${scanner} ${work}/packed.inc)
  target_include_directories(grammar_${name} PRIVATE ${work})
  target_compile_definitions(grammar_${name} PRIVATE LANGUAGE=tree_sitter_${name} UNPACK=unpack_${name})
  target_link_libraries(grammar_${name} PRIVATE lib::zstd)
  target_link_libraries(grammars INTERFACE grammar_${name})
endfunction()

foreach(name c cpp go java javascript python rust)
  tenon_packed_grammar(${name} tree-sitter-${name}/src)
endforeach()
foreach(name typescript tsx)
  tenon_packed_grammar(${name} tree-sitter-typescript/${name}/src)
endforeach()
