find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
# nanobind drops each of the first two options where this Python does not allow it.
nanobind_add_module(_core STABLE_ABI FREE_THREADED NB_SUPPRESS_WARNINGS ${sources})
get_directory_property(nanobind_library BUILDSYSTEM_TARGETS)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
target_compile_options(${nanobind_library} PRIVATE -w)
# nanobind supports this: it ships the same list of files as nb_combined.cpp.
set_target_properties(${nanobind_library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(_core PRIVATE jetpeg_static)
# Another copy of jetpeg, or of the C++ library, in the process must not stand in for this one.
export_only(_core ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(APPLE AND JETPEG_PORTABLE)
  # Zig's linker makes no bundles, and cannot read nanobind's list of Python's symbols.
  set(CMAKE_SHARED_MODULE_CREATE_CXX_FLAGS -shared)
  set_property(TARGET _core PROPERTY LINK_OPTIONS LINKER:-undefined,dynamic_lookup)
endif()

# The module's type stub goes beside it. Generating it imports the module alone, without the package.
set(package ${CMAKE_CURRENT_BINARY_DIR}/jetpeg)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
set(JETPEG_PYTHON_STUB "" CACHE FILEPATH "The _core.pyi of another build, when cross-compiling")
if(JETPEG_PYTHON_STUB)
  configure_file(${JETPEG_PYTHON_STUB} ${package}/_core.pyi COPYONLY)
  add_custom_target(_core_stub DEPENDS _core)
else()
  nanobind_add_stub(_core_stub
    MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS _core)
endif()

if(SKBUILD)
  add_custom_target(jetpeg_wheel)
  add_dependencies(jetpeg_wheel _core_stub)
  install(FILES ${package}/_core.pyi DESTINATION jetpeg)
  install_with_libraries(_core jetpeg ${SKBUILD_PLATLIB_DIR}/jetpeg/.libs .libs)
  # The way from bin/ to site-packages differs between installations, but the data folder is always
  # the one above it. `pip install --target` drops lib/.
  set(compat_folder ${SKBUILD_DATA_DIR}/libexec/jetpeg/compat)
  if(TARGET jetpeg_cli)
    add_dependencies(jetpeg_wheel jetpeg_cli)
    install_with_libraries(jetpeg_cli ${SKBUILD_SCRIPTS_DIR}
      ${SKBUILD_DATA_DIR}/libexec/jetpeg ../libexec/jetpeg)
    # For `jetpeg run`. They need only libc and libm, so auditwheel leaves them as they are.
    get_property(preloaded GLOBAL PROPERTY JETPEG_PRELOADED_LIBRARIES)
    install(TARGETS ${preloaded} DESTINATION ${compat_folder})
    # In a chroot without /proc, the loader cannot tell where a program is. There the command also
    # names the places where this Python installs.
    if(EXISTS ${unpacked_packages} AND NOT EXISTS /proc/self/exe)
      execute_process(COMMAND ${Python_EXECUTABLE} -c
        "import site, sysconfig; print(sysconfig.get_path('data'), site.getuserbase(), sep=';')"
        OUTPUT_VARIABLE places OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
      list(TRANSFORM places APPEND /libexec/jetpeg)
      set_property(TARGET jetpeg_cli APPEND PROPERTY INSTALL_RPATH ${places})
    endif()
  endif()
  install_unpacked_licences(${SKBUILD_METADATA_DIR}/licenses)
  if(JETPEG_PORTABLE)
    install(DIRECTORY ${JETPEG_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
    # The other drop-in libraries. A wheel holds no links, so each takes the name it is loaded by.
    get_property(others GLOBAL PROPERTY JETPEG_COMPAT_LIBRARIES)
    foreach(library IN ITEMS jetpeg ${others})
      add_dependencies(jetpeg_wheel ${library})
      set_target_properties(${library} PROPERTIES
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${own_folder})
      install(PROGRAMS $<TARGET_FILE:${library}> DESTINATION ${compat_folder}
        RENAME $<TARGET_SONAME_FILE_NAME:${library}>)
    endforeach()
  endif()
  return()
endif()

# For gpu-pack, whose machine may have any Python from 3.12 on. nanobind_add_module can build only
# for the interpreter above, so this follows the recipe in nb_combined.cpp.
set(JETPEG_STABLE_ABI_HEADERS "" CACHE PATH "The folder of Python 3.12's Python.h, for _core_abi3")
if(JETPEG_STABLE_ABI_HEADERS)
  set(library ${NB_DIR}/src/nb_combined.cpp)
  add_library(_core_abi3 MODULE EXCLUDE_FROM_ALL ${sources} ${library})
  set_target_properties(_core_abi3 PROPERTIES
    PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so CXX_VISIBILITY_PRESET hidden
    EXPORT_COMPILE_COMMANDS OFF LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/abi3)
  target_compile_definitions(_core_abi3 PRIVATE Py_LIMITED_API=0x030C0000 NB_COMPACT_ASSERTIONS)
  target_compile_options(_core_abi3 PRIVATE -Os -fno-strict-aliasing -w)
  target_include_directories(_core_abi3 SYSTEM PRIVATE
    ${JETPEG_STABLE_ABI_HEADERS} ${NB_DIR}/include ${NB_DIR}/ext/robin_map/include)
  target_link_libraries(_core_abi3 PRIVATE jetpeg)
endif()

# Links to the sources complete the package, so that PYTHONPATH can reach it.
file(MAKE_DIRECTORY ${package})
# A link from an earlier build may name a source that is gone.
file(GLOB entries ${package}/*)
foreach(entry IN LISTS entries)
  if(IS_SYMLINK ${entry})
    file(REMOVE ${entry})
  endif()
endforeach()
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/jetpeg jetpeg/*)
foreach(part IN LISTS parts)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/jetpeg/${part} ${package}/${part} SYMBOLIC)
endforeach()
