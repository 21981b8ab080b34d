# CPack runs this on the files that it is about to pack. Debian compresses manual pages, and its zsh looks in
# site-functions only under /usr/local.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
  if(EXISTS ${share}/zsh)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/onnxlens.1 COMMAND_ERROR_IS_FATAL ANY)
    # The command has these libraries inside it, so their notices go along.
    file(MAKE_DIRECTORY ${share}/doc/onnxlens/notices)
    foreach(package libcli11-dev libpugixml-dev libutf8proc-dev rapidjson-dev)
      file(COPY_FILE /usr/share/doc/${package}/copyright ${share}/doc/onnxlens/notices/${package})
    endforeach()
  endif()
endif()
