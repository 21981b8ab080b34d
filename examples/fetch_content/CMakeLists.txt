cmake_minimum_required(VERSION 3.22)
project(list_inputs CXX)

set(ONNXLENS_URL "" CACHE STRING "The git URL of onnxlens")
set(ONNXLENS_COMMIT "main" CACHE STRING "Its commit or tag")

include(FetchContent)
set(ONNXLENS_CORE_ONLY ON)
FetchContent_Declare(onnxlens GIT_REPOSITORY ${ONNXLENS_URL} GIT_TAG ${ONNXLENS_COMMIT})
FetchContent_MakeAvailable(onnxlens)

add_executable(list_inputs list_inputs.cpp)
target_link_libraries(list_inputs PRIVATE onnxlens::core)
