# `cpack` in the build folder makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The onnxlens project")
set(CPACK_PACKAGE_DESCRIPTION "onnxlens summarises, draws, checks, compares and edits ONNX models without
loading their weights. This package has the command, the C++ libraries and
their headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-liberation)
# Programs that link the upper layers need the first two, and `view` opens the browser with the third.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpugixml-dev, libutf8proc-dev, xdg-utils")
get_property(CPACK_ONNXLENS_LOADED_LIBRARIES GLOBAL PROPERTY ONNXLENS_LOADED_LIBRARIES)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageDepends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageLayout.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
