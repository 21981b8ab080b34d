find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
# Each shared library adds to the start of every command, so the archive comes first.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

onnxlens_layer(report FOLDERS src/text src/report LINKS onnxlens::analysis)
target_include_directories(onnxlens_report SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(onnxlens_report PRIVATE $<BUILD_INTERFACE:${UTF8PROC_LIBRARY}>)

# Graphviz and pango are loaded when a picture needs them. The build takes their headers and their places.
set(ONNXLENS_GRAPHVIZ "" CACHE PATH "Where Graphviz is installed, if not with the system's libraries")
find_path(GRAPHVIZ_INCLUDE_DIR gvc.h HINTS ${ONNXLENS_GRAPHVIZ}/include PATH_SUFFIXES graphviz NO_CACHE REQUIRED)
pkg_check_modules(PANGO REQUIRED pangocairo libpng)

onnxlens_layer(picture FOLDERS src/diagram src/picture src/page LINKS onnxlens::report)

include(${PROJECT_SOURCE_DIR}/cmake/PageAssets.cmake)
onnxlens_page_assets(${CMAKE_CURRENT_SOURCE_DIR}/page generated/page_assets.hpp
                     model state parts dom stretch opening compose colors paint camera minimap
                     address widgets panel search save view keys main)
set_source_files_properties(src/page/page.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

# Tells the one source that loads a library its path. The path ends in the major version, so it outlasts updates.
function(onnxlens_loads source)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BUNDLED" "LIBRARY" "HINTS;HEADERS")
  find_library(link ${arg_LIBRARY} HINTS ${arg_HINTS} PATH_SUFFIXES graphviz NO_CACHE REQUIRED)
  file(REAL_PATH ${link} path)
  string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" path ${path})
  set_property(GLOBAL APPEND PROPERTY ONNXLENS_LOADED_LIBRARIES ${path})
  # A wheel goes to other machines. It carries Graphviz, for the module and for the command, and has the system
  # look for the rest.
  if(SKBUILD AND arg_BUNDLED)
    set_property(GLOBAL PROPERTY ONNXLENS_DOT_PLUGIN ${path})
    set(path "$ORIGIN/graphviz/libonnxlens_dot.so:$ORIGIN/../libexec/onnxlens/libonnxlens_dot.so")
  elseif(SKBUILD)
    cmake_path(GET path FILENAME path)
  endif()
  list(TRANSFORM arg_HEADERS PREPEND -isystem)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${arg_HEADERS}"
                                                   COMPILE_DEFINITIONS ONNXLENS_LIBRARY_PATH="${path}")
endfunction()
onnxlens_loads(src/picture/layout/graphviz.cpp BUNDLED LIBRARY gvplugin_dot_layout HINTS ${ONNXLENS_GRAPHVIZ}/lib
               HEADERS ${GRAPHVIZ_INCLUDE_DIR})
onnxlens_loads(src/picture/cairo.cpp LIBRARY pangocairo-1.0 HINTS ${PANGO_LIBRARY_DIRS} HEADERS ${PANGO_INCLUDE_DIRS})
pkg_check_modules(MICROHTTPD REQUIRED libmicrohttpd>=0.9.73)
onnxlens_loads(src/page/server.cpp LIBRARY microhttpd HINTS ${MICROHTTPD_LIBRARY_DIRS} HEADERS ${MICROHTTPD_INCLUDE_DIRS})
target_link_libraries(onnxlens_picture PRIVATE onnxlens::os)
