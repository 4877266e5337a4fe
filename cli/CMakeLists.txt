find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(jetpeg_cli ${sources})
set_target_properties(jetpeg_cli PROPERTIES OUTPUT_NAME jetpeg)
target_include_directories(jetpeg_cli PRIVATE .)
target_include_directories(jetpeg_cli SYSTEM PRIVATE
  ${JETPEG_SPNG_INCLUDE_DIR} ${JETPEG_UTFCPP_INCLUDE_DIR})
target_link_libraries(jetpeg_cli PRIVATE
  jetpeg_gpujpeg_objects jetpeg_static CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${JETPEG_SPNG_LIBRARY}
  Threads::Threads ${CMAKE_DL_LIBS})

if(JETPEG_PORTABLE) # where libspng is an archive, which does not bring this along
  find_library(JETPEG_ZLIB_LIBRARY libz.a REQUIRED)
  target_link_libraries(jetpeg_cli PRIVATE ${JETPEG_ZLIB_LIBRARY})
endif()

get_property(preloaded GLOBAL PROPERTY JETPEG_PRELOADED_LIBRARIES)
if(preloaded)
  add_dependencies(jetpeg_cli ${preloaded})
endif()

# The ways from the command's folder to those libraries, which `jetpeg run` preloads.
include(GNUInstallDirs)
file(RELATIVE_PATH installed
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/jetpeg/compat/lib)
# In the build folder, when installed, and in a wheel. auditwheel moves a command that needs other
# libraries from bin/ to lib/python3.N/site-packages/jetpeg.scripts/.
set(ways compat/lib ${installed} ../libexec/jetpeg/compat ../../../../libexec/jetpeg/compat)
list(JOIN ways "\",\"" ways)
target_compile_definitions(jetpeg_cli PRIVATE "JETPEG_WAYS_TO_PRELOADED=\"${ways}\"")

# Most of the time to compile a file goes to its headers, so the files are joined into two units, of
# which only one needs nlohmann_json. Private names must therefore differ from file to file.
option(JETPEG_UNITY_CLI "Compile the command's files in groups; turn it off for clang-tidy" ON)
set_target_properties(jetpeg_cli PROPERTIES UNITY_BUILD ${JETPEG_UNITY_CLI} UNITY_BUILD_MODE GROUP)
if(NOT JETPEG_UNITY_CLI)
  precompile(jetpeg_cli <fmt/format.h> <nlohmann/json.hpp>)
endif()
file(GLOB commands commands/*.cpp gpujpeg/*.cpp perf/*.cpp)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP shared)
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
# CLI11 compiles in half the time at -O1, and runs only once. A file with options is not joined.
set_source_files_properties(flags/arguments.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

# Debian's and Ubuntu's GCC brings libbacktrace along, in a folder that other compilers know only for
# libraries. Fedora and Homebrew have no package of it, so the command can go without.
find_library(JETPEG_BACKTRACE_LIBRARY backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_path(JETPEG_BACKTRACE_INCLUDE_DIR backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
  PATH_SUFFIXES include)
if(JETPEG_BACKTRACE_LIBRARY AND JETPEG_BACKTRACE_INCLUDE_DIR)
  target_link_libraries(jetpeg_cli PRIVATE ${JETPEG_BACKTRACE_LIBRARY})
  set_source_files_properties(profiling/profiler.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-DJETPEG_HAS_BACKTRACE;-idirafter${JETPEG_BACKTRACE_INCLUDE_DIR}")
else()
  message(WARNING "libbacktrace was not found, so the command will refuse --profile")
endif()
