cmake_minimum_required(VERSION 3.25)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR}/scripts/cmake)

include(ChooseCompiler)
project(tenon VERSION 0.2.0 DESCRIPTION "coding agent for any hosted or local model" LANGUAGES CXX)

option(TENON_TESTS "Build the tests" ON)
option(TENON_WERROR "Treat warnings as errors" OFF)
set(TENON_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(Toolchain)
include(Dependencies)
include(Targets)

add_subdirectory(protocol)
add_subdirectory(storage)
add_subdirectory(providers)
add_subdirectory(tools)
add_subdirectory(daemon)
add_subdirectory(clients)
add_subdirectory(scripts/manual)

include(Install)

if(TENON_TESTS)
  enable_testing()
  add_subdirectory(tests)
else()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
