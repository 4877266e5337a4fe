# The libraries that jetpeg links, as archives for one target of ../toolchain.cmake. They are built
# from Debian's sources, since Debian's own builds need a later glibc and conda-forge lacks some.
cmake_minimum_required(VERSION 3.22)
project(jetpeg_libraries C CXX)

set(sources ${release}/sources)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POLICY_DEFAULT_CMP0063 NEW) # so that those two hold in the projects below
# Colour tables must round alike on processors with and without fused multiply-add.
add_compile_options(-w -ffp-contract=off -ffunction-sections -fdata-sections)

foreach(part CONTRIB EXAMPLES TESTS)
  set(HWY_ENABLE_${part} OFF CACHE BOOL "")
endforeach()
set(FMT_INSTALL ON CACHE BOOL "")
foreach(name fmtlib highway pugixml)
  add_subdirectory(${sources}/${name} ${name})
endforeach()

# Little CMS has no CMake project, and libspng's cannot build the archive alone.
file(GLOB lcms2_sources ${sources}/lcms2/src/*.c)
add_library(lcms2 STATIC ${lcms2_sources})
target_include_directories(lcms2 PRIVATE ${sources}/lcms2/include)
target_compile_definitions(lcms2 PRIVATE HAVE_GMTIME_R)
set(zlib ${release}/${target}/zlib)
add_library(spng STATIC ${sources}/libspng/spng/spng.c)
target_include_directories(spng PRIVATE ${zlib}/include)
install(TARGETS lcms2 spng)
install(FILES ${zlib}/lib/libz.a TYPE LIB)
install(FILES ${sources}/lcms2/include/lcms2.h ${sources}/lcms2/include/lcms2_plugin.h
  ${sources}/libspng/spng/spng.h TYPE INCLUDE)
