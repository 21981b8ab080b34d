add_executable(lens_jobs matrix/lens_jobs.cpp)
target_link_libraries(lens_jobs PRIVATE onnxlens::edit onnxlens::formats onnxlens::picture)
