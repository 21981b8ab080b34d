set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The archives also go into shared objects, such as the Python module. Hidden symbols keep their calls direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Adds the .cpp files under the given folders to a target, with the project's warnings.
function(onnxlens_sources target)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
endfunction()

# onnxlens_layer(NAME FOLDERS folder... [LINKS target...]) makes onnxlens::NAME. It publishes only the
# current folder's headers, so an include from a later layer fails to compile.
function(onnxlens_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINKS")
  add_library(onnxlens_${name} STATIC)
  add_library(onnxlens::${name} ALIAS onnxlens_${name})
  onnxlens_sources(onnxlens_${name} ${arg_FOLDERS})
  target_include_directories(onnxlens_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(onnxlens_${name} PUBLIC ${arg_LINKS})
  set_property(GLOBAL APPEND PROPERTY ONNXLENS_LAYERS ${name})
endfunction()
