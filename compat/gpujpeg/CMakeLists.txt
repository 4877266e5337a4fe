# coding/ and pictures/ do the work, for both the library and `jetpeg gpujpeg`. api/ has the C calls.
look_for(stb)
if(NOT found)
  message(STATUS "libgpujpeg is left out, since stb's headers were not found")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS coding/*.cpp pictures/*.cpp)
add_library(jetpeg_gpujpeg_objects OBJECT ${sources})
set_target_properties(jetpeg_gpujpeg_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(jetpeg_gpujpeg_objects PUBLIC . include ${PROJECT_SOURCE_DIR}/include)
target_include_directories(jetpeg_gpujpeg_objects SYSTEM PRIVATE ${JETPEG_STB_INCLUDE_DIR})
compile_together(jetpeg_gpujpeg_objects)
# stb shifts negative numbers and copies from null, in ways that do no harm.
set_source_files_properties(pictures/stb.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>;-fno-sanitize=undefined")

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_compat_library(jetpeg_gpujpeg gpujpeg ${sources})
set_target_properties(jetpeg_gpujpeg PROPERTIES SOVERSION 0 CXX_VISIBILITY_PRESET hidden)
target_link_libraries(jetpeg_gpujpeg PRIVATE jetpeg_gpujpeg_objects ${CMAKE_DL_LIBS})
compile_together(jetpeg_gpujpeg)

set(gpujpeg_version 0.27.13)
include(CMakePackageConfigHelpers)
set(version_file ${CMAKE_CURRENT_BINARY_DIR}/GPUJPEGConfigVersion.cmake)
write_basic_package_version_file(${version_file}
  VERSION ${gpujpeg_version} COMPATIBILITY AnyNewerVersion)
add_compat_file(${version_file} lib/cmake/GPUJPEG/GPUJPEGConfigVersion.cmake)
set(soname libgpujpeg.so.0)
if(APPLE)
  set(soname libgpujpeg.0.dylib)
endif()
add_compat_file(GPUJPEGConfig.cmake lib/cmake/GPUJPEG/GPUJPEGConfig.cmake)
add_compat_file(libgpujpeg.pc lib/pkgconfig/libgpujpeg.pc)

# The command knows that it is called by this name.
if(JETPEG_BUILD_CLI)
  file(MAKE_DIRECTORY ${compat_prefix}/bin)
  file(CREATE_LINK ../../jetpeg ${compat_prefix}/bin/gpujpegtool SYMBOLIC)
  file(RELATIVE_PATH installed_command ${CMAKE_INSTALL_FULL_LIBDIR}/jetpeg/compat/bin
    ${CMAKE_INSTALL_FULL_BINDIR}/jetpeg)
  file(CREATE_LINK ${installed_command} ${CMAKE_CURRENT_BINARY_DIR}/gpujpegtool SYMBOLIC)
  if(NOT SKBUILD)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpujpegtool DESTINATION ${installed_compat_prefix}/bin)
  endif()
endif()
