find_package(CLI11 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET spng)
# GCC brings libbacktrace along, in a folder that other compilers know only for libraries.
find_library(JETPEG_BACKTRACE_LIBRARY backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
find_path(JETPEG_BACKTRACE_INCLUDE_DIR backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
  PATH_SUFFIXES include REQUIRED)
set_source_files_properties(profiler.cpp PROPERTIES
  COMPILE_OPTIONS -idirafter${JETPEG_BACKTRACE_INCLUDE_DIR} SKIP_PRECOMPILE_HEADERS ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(jetpeg_cli ${sources})
set_target_properties(jetpeg_cli PROPERTIES OUTPUT_NAME jetpeg)
target_include_directories(jetpeg_cli SYSTEM PRIVATE ${JETPEG_UTFCPP_INCLUDE_DIR})
target_link_libraries(jetpeg_cli PRIVATE
  jetpeg_static CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::spng Threads::Threads
  ${JETPEG_BACKTRACE_LIBRARY} ${CMAKE_DL_LIBS})
