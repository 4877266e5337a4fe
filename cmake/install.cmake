# Nothing installed names the prefix, so the installed tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/jetpeg)
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# A C program's link does not bring these by itself.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
target_link_libraries(jetpeg_static INTERFACE "$<INSTALL_INTERFACE:${cxx_runtime}>")

set(libraries jetpeg)
if(JETPEG_PORTABLE)
  install(DIRECTORY ${JETPEG_LICENCES} TYPE DOC)
else() # The archive fits only the compiler and the libraries that it was built with.
  list(APPEND libraries jetpeg_static)
endif()
# An export set each, so that users of the shared library need no Highway package.
foreach(library IN LISTS libraries)
  install(TARGETS ${library} EXPORT ${library}-targets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${library}-targets NAMESPACE jetpeg:: DESTINATION ${package_dir})
endforeach()
install(DIRECTORY include/jetpeg TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE TYPE DOC)
if(TARGET jetpeg_cli)
  install(TARGETS jetpeg_cli)
  set(shared_data ${CMAKE_INSTALL_DATADIR})
  install(FILES cli/completions/jetpeg.bash
    DESTINATION ${shared_data}/bash-completion/completions RENAME jetpeg)
  install(FILES cli/completions/jetpeg.fish DESTINATION ${shared_data}/fish/vendor_completions.d)
  # Debian's zsh searches this folder in /usr, and all others search site-functions.
  foreach(folder site-functions vendor-completions)
    install(FILES cli/completions/jetpeg.zsh DESTINATION ${shared_data}/zsh/${folder} RENAME _jetpeg)
  endforeach()
  include(cmake/manual.cmake)
endif()

write_basic_package_version_file(jetpeg-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/jetpeg-config.cmake ${PROJECT_BINARY_DIR}/jetpeg-config-version.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM cxx_runtime PREPEND -l OUTPUT_VARIABLE pc_runtime)
list(JOIN pc_runtime " " pc_runtime)
configure_file(cmake/jetpeg.pc.in jetpeg.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/jetpeg.pc DESTINATION ${pkgconfig_dir})
