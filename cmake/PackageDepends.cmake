# CPack reads this. dpkg-shlibdeps cannot see the libraries that are loaded on first use, and their packages have
# other names in each release of Debian and Ubuntu, so dpkg is asked.
if(CPACK_GENERATOR STREQUAL "DEB")
  foreach(library IN LISTS CPACK_ONNXLENS_LOADED_LIBRARIES)
    execute_process(COMMAND dpkg-query --search ${library} OUTPUT_VARIABLE owner RESULT_VARIABLE failed)
    if(failed)
      message(FATAL_ERROR "${library} belongs to no package, so a .deb cannot depend on it.")
    endif()
    string(REGEX MATCH "^[^:]+" package "${owner}")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${package}")
  endforeach()
endif()
