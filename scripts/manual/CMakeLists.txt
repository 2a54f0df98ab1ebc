# manual_writer writes what is derived from the code's own tables. It is never installed.
add_compile_options(-O0)
tenon_library(tenon_manual . tenon_cli tenon_daemon)
tenon_embed(tenon_manual tenon.1.in)
add_executable(manual_writer main.cpp)
set_target_properties(manual_writer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(manual_writer PRIVATE tenon_manual)

set(shell_files tenon.bash _tenon tenon.fish tenon.1)
foreach(file ${shell_files})
  add_custom_command(OUTPUT ${file} COMMAND manual_writer --write ${file} DEPENDS manual_writer)
endforeach()
add_custom_target(manual ALL DEPENDS ${shell_files})

# Each struct that starts with its `name` on the wire gets its TypeScript type, and a place in the reference.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/protocol/types/*methods.hpp)
foreach(header ${headers})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${header})
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(REGEX MATCHALL "struct [A-Za-z :]+ {\n  static constexpr [^ ]+ name " found "${text}")
  list(TRANSFORM found REPLACE "^struct ([A-Za-z]+).*" "\\1")
  list(APPEND named ${found})
  string(APPEND includes "#include \"${header}\"\n")
endforeach()
list(JOIN named ", " named)
file(CONFIGURE OUTPUT embedded/named.inc
     CONTENT "${includes}namespace tenon::method {\nusing Named = boost::mp11::mp_list<${named}>;\n}\n")

# `ninja references` writes the files that are kept in the repository. The test references_are_current compares them.
set(references clients/web/src/protocol.ts docs/reference/commands.md docs/reference/settings.md
               docs/reference/protocol.md docs/reference/slash-commands.md docs/reference/tools.md)
set(references ${references} PARENT_SCOPE)
add_custom_target(references manual_writer --write ${references} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
