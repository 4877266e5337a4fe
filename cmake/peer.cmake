# libjpeg-turbo, the oracle of the tests and the rival in the benchmarks. Never linked into the
# product. Defines peer::jpeg (the libjpeg API) and peer::turbojpeg (the TurboJPEG API).
#
# A prefix, such as a conda environment, also holds its own libgcc, libstdc++ and other headers. So
# only libjpeg-turbo's files are copied out of it, and the prefix stays off every search path.

# tools/setup.sh installs it there.
if(NOT JETPEG_PEER_PREFIX AND IS_DIRECTORY ${PROJECT_SOURCE_DIR}/build/peer
    AND NOT CMAKE_CROSSCOMPILING)
  set(JETPEG_PEER_PREFIX ${PROJECT_SOURCE_DIR}/build/peer)
endif()

function(jetpeg_import_peer name header)
  if(JETPEG_PEER_PREFIX)
    set(search HINTS ${JETPEG_PEER_PREFIX} NO_DEFAULT_PATH)
  endif()
  find_library(peer_library ${name} ${search} PATH_SUFFIXES lib lib64 NO_CACHE REQUIRED)
  find_path(peer_headers ${header} ${search} PATH_SUFFIXES include NO_CACHE REQUIRED)

  # The system's library is copied too. Its own folder is searched last, so a test that uses
  # compat/lib would else load the libjpeg that is there.
  set(copy ${PROJECT_BINARY_DIR}/peer-files)
  file(GLOB library_and_links ${peer_library}*)
  file(COPY ${library_and_links} DESTINATION ${copy}/lib)
  cmake_path(GET peer_library FILENAME file_name)
  set(peer_library ${copy}/lib/${file_name})
  if(JETPEG_PEER_PREFIX)
    list(TRANSFORM ARGN PREPEND ${peer_headers}/)
    file(COPY ${peer_headers}/${header} ${ARGN} DESTINATION ${copy}/include)
    set(peer_headers ${copy}/include)
  endif()

  add_library(peer::${name} SHARED IMPORTED)
  set_target_properties(peer::${name} PROPERTIES
    IMPORTED_LOCATION ${peer_library}
    INTERFACE_INCLUDE_DIRECTORIES ${peer_headers})
endfunction()

jetpeg_import_peer(jpeg jpeglib.h jconfig.h jerror.h jmorecfg.h)

# jetpeg-bench is written to the TurboJPEG 3 API.
get_target_property(jpeg_headers peer::jpeg INTERFACE_INCLUDE_DIRECTORIES)
find_file(peer_config jconfig.h HINTS ${jpeg_headers} NO_CACHE NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(STRINGS ${peer_config} peer_is_current REGEX "define LIBJPEG_TURBO_VERSION +[3-9]")
if(NOT peer_is_current AND JETPEG_BUILD_BENCH STREQUAL "AUTO")
  set(JETPEG_BUILD_BENCH OFF)
elseif(NOT peer_is_current AND JETPEG_BUILD_BENCH)
  message(FATAL_ERROR "The benchmark needs libjpeg-turbo 3: see docs/building.md.")
endif()
if(JETPEG_BUILD_BENCH)
  jetpeg_import_peer(turbojpeg turbojpeg.h)
endif()
