onnxlens_layer(analysis FOLDERS src LINKS onnxlens::schema)

find_package(Threads REQUIRED)
target_link_libraries(onnxlens_analysis PRIVATE Threads::Threads)
# The pragmas let the compiler reorder the sums of these loops; they need no OpenMP library.
set_source_files_properties(src/weights/kernels.cpp PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math;$<$<CONFIG:Release>:-O3>" SKIP_UNITY_BUILD_INCLUSION ON)
