# The `fuzz` preset instruments everything. The mutator is built without that: it would only be slower.
add_library(fuzz_support STATIC)
onnxlens_sources(fuzz_support support)
target_compile_options(fuzz_support PRIVATE -fno-sanitize=all -fno-profile-instr-generate -fno-coverage-mapping)
target_include_directories(fuzz_support SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(fuzz_support PUBLIC onnxlens::report onnxlens::builder)
# An object of its own, so that a target with its own mutation hooks does not link these.
set_source_files_properties(support/mutator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Each file in targets/ is a program, fuzz_NAME. One that reads another format defines the two mutation
# hooks itself. The support comes last, so that the linker keeps the instrumented copy of inline code.
add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS targets/*.cpp)
foreach(source ${targets})
  cmake_path(GET source STEM name)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE onnxlens::picture onnxlens::formats onnxlens::edit fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer LINKER:--undefined=LLVMFuzzerCustomMutator)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

pkg_check_modules(PROTOBUF REQUIRED IMPORTED_TARGET protobuf)
target_link_libraries(fuzz_wire PRIVATE PkgConfig::PROTOBUF)
find_package(EXPAT REQUIRED)
target_link_libraries(fuzz_draw PRIVATE EXPAT::EXPAT)
