onnxlens_layer(schema FOLDERS src LINKS onnxlens::wire)
# All that needs nothing but a compiler, under one name.
add_library(onnxlens_core INTERFACE)
add_library(onnxlens::core ALIAS onnxlens_core)
target_link_libraries(onnxlens_core INTERFACE onnxlens::schema)
if(ONNXLENS_CORE_ONLY)
  return()
endif()

# The readers that need libraries: OpenVINO IR and profiles.
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_path(PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
# Each shared library adds to the start of every command, so the archive comes first.
find_library(PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
onnxlens_layer(formats FOLDERS formats LINKS onnxlens::schema)
target_include_directories(onnxlens_formats SYSTEM PRIVATE ${PUGIXML_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR})
target_link_libraries(onnxlens_formats PRIVATE $<BUILD_INTERFACE:${PUGIXML_LIBRARY}>)
