find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK NB_DOMAIN onnxlens)
onnxlens_sources(_core src)
target_compile_definitions(_core PRIVATE ONNXLENS_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE onnxlens::edit onnxlens::formats onnxlens::picture)
# With a C++ library of its own that nothing else sees, it loads quickly and beside any other module.
target_link_options(_core PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
# See src/thread_exit.cpp.
target_link_options(_core PRIVATE LINKER:--wrap=__gxx_personality_v0,--wrap=__cxa_atexit)
# Reading nanobind's headers takes longer than compiling a file does.
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)

if(NOT SKBUILD)
  # PYTHONPATH=build/python finds the package, whose sources are links.
  set(package ${PROJECT_BINARY_DIR}/python/onnxlens)
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/onnxlens onnxlens/*.py*)
  foreach(source ${sources} py.typed)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/onnxlens/${source} ${package}/${source} SYMBOLIC)
  endforeach()
  return()
endif()

set_target_properties(_core onnxlens PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _core LIBRARY DESTINATION onnxlens)
install(TARGETS onnxlens RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})

get_property(dot_plugin GLOBAL PROPERTY ONNXLENS_DOT_PLUGIN)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/bundle)
execute_process(COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.py ${bundle}
                        --compiler ${CMAKE_CXX_COMPILER} --plugin ${dot_plugin}
                        --built-in ${PUGIXML_LIBRARY} ${UTF8PROC_LIBRARY} ${RAPIDJSON_INCLUDE_DIR}/rapidjson/reader.h
                                   ${CLI11_CONFIG}
                COMMAND_ERROR_IS_FATAL ANY)
# No relative path leads from the scripts to the package under every way of installing, so each has Graphviz nearby.
install(DIRECTORY ${bundle}/libraries/ DESTINATION onnxlens/graphviz)
install(DIRECTORY ${bundle}/libraries/ DESTINATION ${SKBUILD_DATA_DIR}/libexec/onnxlens)
install(DIRECTORY ${bundle}/notices/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party)
