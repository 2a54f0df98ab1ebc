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

# Makes grammar::NAME. `folder` is below node_modules, and holds parser.c. A further argument stands in for its scanner.c.
function(tenon_grammar name folder)
  file(GLOB sources ${grammars}/node_modules/${folder}/*.c)
  if(ARGN)
    list(TRANSFORM sources REPLACE ".*/scanner\\.c$" ${grammars}/${ARGN})
  endif()
  add_library(grammar_${name} STATIC ${sources})
  add_library(grammar::${name} ALIAS grammar_${name})
  set_target_properties(grammar_${name} PROPERTIES COMPILE_OPTIONS "-O1;-g0;-w" EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(grammar_${name} PRIVATE ${grammars}/node_modules/${folder})
  target_link_libraries(grammar_${name} INTERFACE lib::tree-sitter)
endfunction()

tenon_grammar(bash tree-sitter-bash/src bash_scanner.c)
