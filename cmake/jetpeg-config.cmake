# find_package(jetpeg) gives jetpeg::jetpeg, the shared library.
# find_package(jetpeg COMPONENTS static) insists on jetpeg::jetpeg_static too, which needs Highway.
include("${CMAKE_CURRENT_LIST_DIR}/jetpeg-targets.cmake")

find_package(hwy QUIET)
find_package(pugixml QUIET)
find_package(Threads QUIET)
if(hwy_FOUND AND pugixml_FOUND AND Threads_FOUND
   AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/jetpeg_static-targets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/jetpeg_static-targets.cmake")
  set(jetpeg_static_FOUND TRUE)
endif()

foreach(jetpeg_component IN LISTS jetpeg_FIND_COMPONENTS)
  if(jetpeg_FIND_REQUIRED_${jetpeg_component} AND NOT jetpeg_${jetpeg_component}_FOUND)
    set(jetpeg_FOUND FALSE)
    set(jetpeg_NOT_FOUND_MESSAGE
      "No component '${jetpeg_component}'. The only one is 'static', which needs a jetpeg that was built from source, Highway (hwy), pugixml and Little CMS.")
  endif()
endforeach()
