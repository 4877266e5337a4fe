# Libraries that stand in for other projects' (docs/coming-from.md). They get a prefix of their own,
# both in the build folder and when installed, so that only a program that asks for them finds them.
include(GNUInstallDirs)

set(compat_prefix ${PROJECT_BINARY_DIR}/compat)
set(installed_compat_prefix ${CMAKE_INSTALL_LIBDIR}/jetpeg/compat)

add_library(jetpeg_compat_common STATIC common/devices.cpp common/unusable_gpu.cpp)
target_link_libraries(jetpeg_compat_common PUBLIC ${CMAKE_DL_LIBS})
set_target_properties(jetpeg_compat_common PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(jetpeg_compat_common PUBLIC . ${PROJECT_SOURCE_DIR}/include)

# Puts a file of the current folder at `place` under the prefix, with each @VARIABLE@ replaced.
function(add_compat_file file place)
  configure_file(${file} ${compat_prefix}/${place} @ONLY)
  cmake_path(GET place PARENT_PATH folder)
  if(NOT SKBUILD)
    install(FILES ${compat_prefix}/${place} DESTINATION ${installed_compat_prefix}/${folder})
  endif()
endfunction()

# A shared library, with the headers in the current folder's include/. It exports what that folder's
# exports.map lists.
function(add_compat_library target name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${compat_prefix}/lib
    BUILD_RPATH_USE_ORIGIN ON INSTALL_RPATH ${own_folder}/../../..)
  target_include_directories(${target} PUBLIC include)
  target_link_libraries(${target} PRIVATE jetpeg_compat_common jetpeg)
  export_only(${target} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_property(GLOBAL APPEND PROPERTY JETPEG_COMPAT_LIBRARIES ${target})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
  foreach(header IN LISTS headers)
    add_compat_file(${header} ${header})
  endforeach()
  if(NOT SKBUILD)
    install(TARGETS ${target} LIBRARY DESTINATION ${installed_compat_prefix}/lib)
  endif()
endfunction()

add_library(jetpeg_compat_spares OBJECT common/spares.c)
target_include_directories(jetpeg_compat_spares PUBLIC . ${PROJECT_SOURCE_DIR}/include)
set_target_properties(jetpeg_compat_spares PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)

# A library that `jetpeg run` preloads into any program. It holds its own copy of jetpeg and of the
# C++ runtime, and exports only what `exports` lists. It gets no lib<name>.so, since it has no
# headers to build against.
function(add_preloaded_library target name soversion exports)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SUFFIX .so.${soversion} LIBRARY_OUTPUT_DIRECTORY ${compat_prefix}/lib
    LINKER_LANGUAGE CXX C_STANDARD 11 SKIP_BUILD_RPATH ON)
  target_link_libraries(${target} PRIVATE jetpeg_compat_spares jetpeg_lean jetpeg_static)
  # The program's callbacks may throw C++ exceptions through it.
  target_compile_options(${target} PRIVATE -fexceptions)
  export_only(${target} ${exports})
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic,--gc-sections,--as-needed,-z,nodelete)
  if(NOT JETPEG_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
  endif()
  set_property(GLOBAL APPEND PROPERTY JETPEG_PRELOADED_LIBRARIES ${target})
  if(NOT SKBUILD)
    install(TARGETS ${target} LIBRARY DESTINATION ${installed_compat_prefix}/lib)
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
if(APPLE) # The others need Linux's loader, or stand in for a library that only Linux has.
  list(FILTER lists INCLUDE REGEX /gpujpeg/CMakeLists.txt$)
endif()
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
