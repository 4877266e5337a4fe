# Debian's and Ubuntu's packages, unpacked into the build folder for a build by pip. pip deletes that
# folder, so the wheel carries their shared libraries and licences.
set(unpacked_packages ${PROJECT_BINARY_DIR}/packages)

# Takes names from dependencies.txt. Extends CMAKE_PREFIX_PATH, and sets `apt_complaints` on failure.
function(unpack_packages)
  if(NOT ARGN)
    return()
  endif()
  set(packages)
  foreach(name IN LISTS ARGN)
    list(APPEND packages ${${name}_apt})
    list(APPEND CMAKE_PREFIX_PATH ${unpacked_packages}/${${name}_apt}/usr)
  endforeach()
  list(JOIN packages " " names)
  message(STATUS "Downloading into ${unpacked_packages}: ${names}")
  execute_process(
    COMMAND bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools/unpack.sh ${unpacked_packages} ${packages}
    RESULT_VARIABLE failed ERROR_VARIABLE complaints ERROR_STRIP_TRAILING_WHITESPACE)
  if(failed)
    set(apt_complaints "${complaints}" PARENT_SCOPE)
  endif()
  set(CMAKE_PREFIX_PATH ${CMAKE_PREFIX_PATH} PARENT_SCOPE)
endfunction()

# Installs a program or module into `folder`, and the unpacked libraries that it needs into
# `library_folder`, which it will then find at `relative_path` from itself. Other libraries, such as
# conda's, are used where they are.
function(install_with_libraries target folder library_folder relative_path)
  install(TARGETS ${target} DESTINATION ${folder})
  if(JETPEG_PORTABLE)
    return()
  endif()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  if(NOT EXISTS ${unpacked_packages})
    return()
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${relative_path})
  string(CONFIGURE [=[
    file(GET_RUNTIME_DEPENDENCIES MODULES [[$<TARGET_FILE:@target@>]]
      RESOLVED_DEPENDENCIES_VAR libraries
      UNRESOLVED_DEPENDENCIES_VAR ignored CONFLICTING_DEPENDENCIES_PREFIX ignored)
    set(unpacked [[@unpacked_packages@]])
    foreach(library IN LISTS libraries)
      cmake_path(IS_PREFIX unpacked "${library}" NORMALIZE is_unpacked)
      if(is_unpacked)
        # A wheel holds no links, so the file takes the name that it is loaded by.
        cmake_path(GET library FILENAME soname)
        file(REAL_PATH "${library}" library)
        file(INSTALL DESTINATION [[@library_folder@]] RENAME "${soname}" FILES "${library}")
      endif()
    endforeach()
  ]=] code @ONLY)
  install(CODE "${code}")
endfunction()

# Also for the packages that are only headers, since their code is compiled in.
function(install_unpacked_licences folder)
  file(GLOB packages RELATIVE ${unpacked_packages} ${unpacked_packages}/*)
  foreach(package IN LISTS packages)
    set(licence ${unpacked_packages}/${package}/usr/share/doc/${package}/copyright)
    if(EXISTS ${licence})
      file(REAL_PATH ${licence} licence)
      install(FILES ${licence} DESTINATION ${folder}/${package} RENAME copyright)
    endif()
  endforeach()
endfunction()
