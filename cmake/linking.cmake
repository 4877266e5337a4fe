# What differs between Linux's linker and Apple's.

# The folder of the library that names it in its search path.
if(APPLE)
  set(own_folder @loader_path)
  # CMake sets these only when it runs on a Mac, and without them gives libraries no @rpath.
  set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
  set(CMAKE_SHARED_LIBRARY_RUNTIME_CXX_FLAG -Wl,-rpath,)
else()
  set(own_folder $ORIGIN)
endif()

# Hides all symbols but those of a version script. Apple's linker reads no such script, and its
# loader looks for each symbol only in the library that it was linked from.
function(export_only target script)
  if(NOT APPLE)
    target_link_options(${target} PRIVATE LINKER:--version-script=${script})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()
