# Tests spend their time in the product, so their own code is compiled for a short build.
add_compile_options(-O0)

# The scripted model is there even without the tests, for scripts/demo.
tenon_library(tenon_test_basics support/basics tenon_types)
target_compile_definitions(tenon_test_basics PUBLIC TENON_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                    TENON_SANITIZE="${TENON_SANITIZE}"
                                                    TENON_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
tenon_library(tenon_test_model support/model tenon_test_basics OpenSSL::SSL)
add_executable(scripted-model support/model/main.cpp)
target_link_libraries(scripted-model PRIVATE tenon_test_model)
set_target_properties(scripted-model PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(NOT TENON_TESTS)
  return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One test program from the *_test.cpp files of a folder. Further arguments are what it links.
function(tenon_tests folder)
  string(REPLACE "/" "_" target ${folder}_tests)
  add_executable(${target})
  tenon_sources(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE tenon_test_basics GTest::gmock_main rapidcheck ${ARGN})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

tenon_library(tenon_test_harness support/harness tenon_test_model GTest::gmock)

tenon_tests(support/self tenon_test_model)
tenon_tests(protocol tenon_rpc tenon_net)
tenon_tests(storage tenon_storage)
tenon_tests(providers tenon_providers)
tenon_tests(daemon tenon_daemon)
tenon_tests(tools tenon_tools)

# Stands in for `tenond --runner`, so that the tools' tests need no daemon.
add_executable(test_runner support/runner/main.cpp)
set_target_properties(test_runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_runner PRIVATE tenon_tools)
target_compile_definitions(tools_tests PRIVATE TENON_TEST_RUNNER="$<TARGET_FILE:test_runner>")
add_dependencies(tools_tests test_runner)

tenon_tests(search tenon_tools)
target_compile_definitions(search_tests PRIVATE TENON_TEST_RUNNER="$<TARGET_FILE:test_runner>")
add_dependencies(search_tests test_runner)
tenon_tests(replacing tenon_test_harness)
add_dependencies(replacing_tests tenon tenond)

add_test(NAME references_are_current COMMAND manual_writer --check ${references} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

add_test(NAME eval_tasks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/eval/run --verify)

tenon_tests(e2e tenon_test_harness tenon_storage lib::stb)
add_dependencies(e2e_tests tenon tenond)

add_library(tripwire MODULE support/tripwire/main.cpp)
target_compile_options(tripwire PRIVATE -fno-sanitize=all -fvisibility=default)
target_link_options(tripwire PRIVATE -fno-sanitize=all)
tenon_tests(soak tenon_test_harness tenon_storage tenon_tools)
target_compile_definitions(soak_tests PRIVATE TENON_TRIPWIRE="$<TARGET_FILE:tripwire>")
add_dependencies(soak_tests tenon tenond tripwire)

tenon_tests(automation tenon_test_harness tenon_daemon)
target_sources(automation_tests PRIVATE soak/soak.cpp soak/wired_daemon.cpp)
target_compile_definitions(automation_tests PRIVATE TENON_TRIPWIRE="$<TARGET_FILE:tripwire>")
add_dependencies(automation_tests tenon tenond tripwire)

tenon_tests(extensions tenon_test_harness tenon_daemon)
target_sources(extensions_tests PRIVATE soak/soak.cpp soak/victim.cpp soak/wired_daemon.cpp)
target_compile_definitions(extensions_tests PRIVATE TENON_TRIPWIRE="$<TARGET_FILE:tripwire>")
add_dependencies(extensions_tests tenon tenond tripwire)

tenon_find_library(vterm vterm.h)
tenon_tests(tui tenon_test_harness tenon_cli tenon_storage lib::vterm)
add_dependencies(tui_tests tenon tenond)

tenon_library(tenon_fuzz_targets fuzz/targets tenon_daemon tenon_cli tenon_test_basics)
tenon_tests(fuzz/quick tenon_fuzz_targets)
if(TENON_FUZZ)
  add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/main.cpp)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(fuzzer PRIVATE tenon_fuzz_targets -fsanitize=fuzzer)
endif()

tenon_tests(container tenon_test_harness)
add_dependencies(container_tests tenon tenond)
tenon_tests(browser tenon_test_harness tenon_daemon)
target_sources(browser_tests PRIVATE soak/soak.cpp soak/victim.cpp soak/wired_daemon.cpp)
target_compile_definitions(browser_tests PRIVATE TENON_TRIPWIRE="$<TARGET_FILE:tripwire>")
add_dependencies(browser_tests tenon tenond tripwire)

tenon_tests(map tenon_test_harness tenon_tools)
add_dependencies(map_tests tenon tenond)

tenon_tests(lsp tenon_test_harness tenon_daemon)
add_dependencies(lsp_tests tenon tenond)

tenon_tests(fetch tenon_test_harness tenon_daemon)
add_dependencies(fetch_tests tenon tenond)

tenon_tests(chat_page tenon_test_harness)
add_dependencies(chat_page_tests tenon tenond)

foreach(folder hooks team)
  tenon_tests(${folder} tenon_test_harness tenon_storage)
  target_sources(${folder}_tests PRIVATE soak/soak.cpp soak/victim.cpp soak/wired_daemon.cpp)
  target_compile_definitions(${folder}_tests PRIVATE TENON_TRIPWIRE="$<TARGET_FILE:tripwire>")
  add_dependencies(${folder}_tests tenon tenond tripwire)
endforeach()

# scripts/test installs Node and the packages of package.json.
foreach(client acpx sdk)
  add_test(NAME acp_${client} COMMAND node --test ${client}.test.js WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/acp)
  set_tests_properties(acp_${client} PROPERTIES REQUIRED_FILES ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/acpx)
endforeach()
add_test(NAME demo COMMAND ${PROJECT_SOURCE_DIR}/scripts/demo)
set_tests_properties(acp_acpx acp_sdk demo PROPERTIES TIMEOUT 300 ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})

# What is installed, packaged and documented.
foreach(file install/packages install/shells docs/manual)
  string(REPLACE "/" "_" name ${file})
  add_test(NAME ${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${file}.test.js)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})
endforeach()

# A suite for each file of these. They are run without --test, which would turn the status of a skip into a failure.
file(GLOB client_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     web/*.test.js vscode/*.test.js neovim/*.test.js clients/*.test.js)
foreach(file ${client_tests})
  string(REGEX REPLACE "(.*)/(.*)\\.test\\.js" "\\1_\\2" name ${file})
  add_test(NAME ${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 LABELS clients
                                          ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})
  if(name MATCHES "^vscode_")
    set_tests_properties(${name} PROPERTIES TIMEOUT 1800) # Each of its tests opens a window.
  elseif(name MATCHES "^neovim_")
    add_test(NAME ${name}_oldest COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_tests_properties(${name}_oldest PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77 LABELS clients
                         ENVIRONMENT "TENON_BUILD=${PROJECT_BINARY_DIR};TENON_NVIM=nvim-oldest")
  endif()
endforeach()

# Skipped unless `scripts/test --full` has supplied a model. It wants every core.
add_test(NAME real_local_model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/local/real)
add_test(NAME real_embedding_model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/map/real)
set_tests_properties(real_local_model real_embedding_model PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800 RUN_SERIAL ON
                                                                      ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})

foreach(suite bots chats Kills matrix openai webhooks)
  string(TOLOWER ${suite} file)
  add_test(NAME gateway_${suite} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/gateway/${file}.test.js)
  set_tests_properties(gateway_${suite} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                                                   ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})
endforeach()

foreach(suite conformance reference processes sessions remote limits)
  add_test(NAME mcp_${suite} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/mcp/${suite}.test.js)
  set_tests_properties(mcp_${suite} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                                               ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})
endforeach()

foreach(file checks/runners git/commands git/secrets documents/reading documents/notebooks documents/images)
  string(REPLACE "/" "_" name ${file})
  add_test(NAME ${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${file}.test.js)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT TENON_BUILD=${PROJECT_BINARY_DIR})
endforeach()
