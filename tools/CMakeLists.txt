find_package(CLI11 REQUIRED)

add_executable(onnxlens)
add_executable(onnxlens::command ALIAS onnxlens)
onnxlens_sources(onnxlens cli)
target_compile_definitions(onnxlens PRIVATE ONNXLENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(onnxlens PRIVATE onnxlens::edit onnxlens::formats onnxlens::os onnxlens::picture CLI11::CLI11)
# Loading the shared C++ library would take longer than summarising a model does.
target_link_options(onnxlens PRIVATE $<$<CONFIG:Release>:-static-libstdc++ -static-libgcc>)

# The command writes its own manual page and completions, from the declarations of its flags.
if(ONNXLENS_INSTALL AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set_target_properties(onnxlens PROPERTIES ONNXLENS_HELP_FOLDER ${CMAKE_CURRENT_BINARY_DIR})
  set(run ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:onnxlens>)
  add_custom_command(TARGET onnxlens POST_BUILD
                     COMMAND ${run} manual > onnxlens.1
                     COMMAND ${run} completion bash > onnxlens.bash
                     COMMAND ${run} completion zsh > _onnxlens
                     COMMAND ${run} completion fish > onnxlens.fish
                     BYPRODUCTS onnxlens.1 onnxlens.bash _onnxlens onnxlens.fish VERBATIM)
endif()

if(ONNXLENS_PYTHON)
  add_subdirectory(python)
endif()
