# GPUJPEG's API, served by jetpeg. Link to the target `gpujpeg`.
if(NOT TARGET gpujpeg)
  get_filename_component(_gpujpeg_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(gpujpeg SHARED IMPORTED)
  set_target_properties(gpujpeg PROPERTIES
    IMPORTED_LOCATION "${_gpujpeg_prefix}/lib/@soname@"
    IMPORTED_SONAME @soname@
    INTERFACE_INCLUDE_DIRECTORIES "${_gpujpeg_prefix}/include")
  if(EXISTS "${_gpujpeg_prefix}/bin/gpujpegtool")
    add_executable(gpujpeg-bin IMPORTED)
    set_target_properties(gpujpeg-bin PROPERTIES
      IMPORTED_LOCATION "${_gpujpeg_prefix}/bin/gpujpegtool")
  endif()
  unset(_gpujpeg_prefix)
endif()
set(GPUJPEG_LIBRARIES gpujpeg)
