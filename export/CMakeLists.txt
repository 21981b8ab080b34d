find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
# Each shared library adds to the start of every command, so the archive comes first.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

onnxlens_layer(report FOLDERS src/text src/report LINKS onnxlens::analysis)
target_include_directories(onnxlens_report SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(onnxlens_report PRIVATE ${UTF8PROC_LIBRARY})

# Graphviz and pango are loaded when a picture needs them. The build takes their headers and their places.
pkg_check_modules(GRAPHVIZ REQUIRED libgvc)
pkg_check_modules(PANGO REQUIRED pangocairo libpng)

# Sets `variable` to a shared library's path by its major version, which stays valid across updates.
function(onnxlens_loadable variable name)
  find_library(${variable}_LINK ${name} HINTS ${ARGN} PATH_SUFFIXES graphviz REQUIRED)
  file(REAL_PATH ${${variable}_LINK} path)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" path ${path})
  set(${variable} ${path} PARENT_SCOPE)
endfunction()
onnxlens_loadable(DOT_PLUGIN gvplugin_dot_layout ${GRAPHVIZ_LIBRARY_DIRS} ${GRAPHVIZ_LIBDIR})
onnxlens_loadable(PANGO_LIBRARY pangocairo-1.0 ${PANGO_LIBRARY_DIRS})

onnxlens_layer(picture FOLDERS src/diagram src/picture LINKS onnxlens::report)
target_include_directories(onnxlens_picture SYSTEM PRIVATE ${GRAPHVIZ_INCLUDE_DIRS} ${PANGO_INCLUDE_DIRS})
target_compile_definitions(onnxlens_picture PRIVATE ONNXLENS_DOT_PLUGIN="${DOT_PLUGIN}"
                                                    ONNXLENS_PANGO_LIBRARY="${PANGO_LIBRARY}")
target_link_libraries(onnxlens_picture PRIVATE ${CMAKE_DL_LIBS})
