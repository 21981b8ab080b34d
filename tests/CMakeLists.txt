find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Tests spend their time in the library; optimising them would only slow the build.
target_compile_options(test_main PUBLIC -O0)

# One program for each folder, linked to that layer and the builder alone.
function(onnxlens_test folder)
  add_executable(test_${folder})
  onnxlens_sources(test_${folder} ${folder})
  target_link_libraries(test_${folder} PRIVATE test_main ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

onnxlens_test(wire onnxlens::wire)
onnxlens_test(schema onnxlens::core onnxlens::builder Threads::Threads)
if(ONNXLENS_CORE_ONLY)
  return()
endif()
onnxlens_test(analysis onnxlens::analysis onnxlens::builder)
target_include_directories(test_analysis PRIVATE ${PROJECT_SOURCE_DIR}/analysis/src)
onnxlens_test(edit onnxlens::edit)
onnxlens_test(export onnxlens::picture onnxlens::builder)

# Each example of the builder must compile, run and write a valid model.
foreach(example build_relu build_conv)
  add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/${example}.cpp)
  target_link_libraries(${example} PRIVATE onnxlens::builder)
  add_test(NAME ${example} COMMAND sh -c "\"$0\" - | \"$1\" check --full -" $<TARGET_FILE:${example}> $<TARGET_FILE:onnxlens>)
endforeach()
