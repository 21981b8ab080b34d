# onnxlens_draw(TARGET MODEL file OUTPUT file... [OPTIONS flag...] [DEPENDS file...])
#
# Adds a target to the default build that draws MODEL, and draws it again when the model, the command or one of
# DEPENDS changes. A relative MODEL starts from the current source folder, and a relative OUTPUT from the current
# binary folder. Each extension gives a format. OPTIONS are those of `onnxlens draw`.
function(onnxlens_draw target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODEL" "OUTPUT;OPTIONS;DEPENDS")
  if(NOT arg_MODEL OR NOT arg_OUTPUT OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Use onnxlens_draw(TARGET MODEL file OUTPUT file... [OPTIONS flag...] [DEPENDS file...])")
  endif()
  get_filename_component(model "${arg_MODEL}" ABSOLUTE)
  set(options "")
  foreach(option IN LISTS arg_OPTIONS)
    # A list would lose an empty value, as in `--title ""`, but for the expression that stands for nothing.
    list(APPEND options "${option}$<0:>")
  endforeach()
  set(pictures "")
  foreach(output IN LISTS arg_OUTPUT)
    get_filename_component(picture "${output}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    get_filename_component(folder "${picture}" DIRECTORY)
    add_custom_command(OUTPUT "${picture}"
                       COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
                       COMMAND "$<TARGET_FILE:onnxlens::command>" draw "${model}" -o "${picture}" ${options}
                       DEPENDS "${model}" "$<TARGET_FILE:onnxlens::command>" ${arg_DEPENDS}
                       WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                       COMMENT "Drawing ${output}" VERBATIM)
    list(APPEND pictures "${picture}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${pictures})
endfunction()
