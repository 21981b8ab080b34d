cmake_minimum_required(VERSION 3.22)
project(onnxlens VERSION 0.1.0 DESCRIPTION "See what is in an ONNX model" LANGUAGES CXX)

option(ONNXLENS_CORE_ONLY "Build only the reader, which needs nothing but a compiler" OFF)
option(ONNXLENS_TESTS "Build the tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
include(cmake/Layer.cmake)

# Each layer links only to those before it.
add_subdirectory(wire)
add_subdirectory(schema)
if(ONNXLENS_CORE_ONLY)
  return()
endif()
find_package(PkgConfig REQUIRED)
add_subdirectory(analysis)
add_subdirectory(edit)
add_subdirectory(export)
add_subdirectory(tools)

if(ONNXLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
