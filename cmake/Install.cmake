# The rules for `cmake --install`, and the package that `find_package(onnxlens)` reads.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/onnxlens)

# Each target has a file of its own, so that the package can leave out those whose libraries are missing.
function(onnxlens_install target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT onnxlens-${name} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT onnxlens-${name} NAMESPACE onnxlens:: DESTINATION ${package_folder}/${name} FILE target.cmake)
endfunction()

get_property(layers GLOBAL PROPERTY ONNXLENS_LAYERS)
list(APPEND layers core)
set(header_folders "")
foreach(layer ${layers})
  onnxlens_install(onnxlens_${layer} ${layer})
  get_target_property(folder onnxlens_${layer} SOURCE_DIR)
  list(APPEND header_folders ${folder}/include/)
endforeach()
list(REMOVE_DUPLICATES header_folders)
install(DIRECTORY ${header_folders} TYPE INCLUDE)

configure_file(cmake/onnxlensConfig.cmake.in onnxlensConfig.cmake @ONLY)
write_basic_package_version_file(onnxlensConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/onnxlensConfig.cmake ${PROJECT_BINARY_DIR}/onnxlensConfigVersion.cmake
              cmake/Draw.cmake
        DESTINATION ${package_folder})
install(FILES LICENSE TYPE DOC RENAME copyright)
if(ONNXLENS_CORE_ONLY)
  return()
endif()

onnxlens_install(onnxlens command)
install(FILES README.md SECURITY.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC PATTERN __pycache__ EXCLUDE)

get_target_property(made onnxlens ONNXLENS_HELP_FOLDER)
if(made)
  install(FILES ${made}/onnxlens.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${made}/onnxlens.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME onnxlens)
  install(FILES ${made}/_onnxlens DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  install(FILES ${made}/onnxlens.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()
