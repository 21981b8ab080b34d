find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
# Each shared library adds to the start of every command, so the archive comes first.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)

onnxlens_layer(report FOLDERS src/text src/report LINKS onnxlens::analysis)
target_include_directories(onnxlens_report SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(onnxlens_report PRIVATE ${UTF8PROC_LIBRARY})
