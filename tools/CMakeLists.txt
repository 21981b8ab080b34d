find_package(CLI11 REQUIRED)

add_executable(onnxlens)
add_executable(onnxlens::command ALIAS onnxlens)
onnxlens_sources(onnxlens cli)
target_compile_definitions(onnxlens PRIVATE ONNXLENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(onnxlens PRIVATE onnxlens::edit onnxlens::formats onnxlens::picture CLI11::CLI11)
# Loading the shared C++ library would take longer than summarising a model does.
target_link_options(onnxlens PRIVATE $<$<CONFIG:Release>:-static-libstdc++ -static-libgcc>)
