find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/gpu/(cuda|hip)/[^/]*$") # see cuda.cmake and hip.cmake
list(FILTER sources EXCLUDE REGEX /src/lean.cpp$)
if(APPLE)
  list(FILTER sources EXCLUDE REGEX /src/os/linux.cpp$)
else()
  list(FILTER sources EXCLUDE REGEX /src/os/macos.cpp$)
endif()

# Compiled once for both libraries. Tests of the internals link the static one.
add_library(jetpeg_objects OBJECT ${sources})
set_target_properties(jetpeg_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(jetpeg_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(jetpeg_objects SYSTEM PRIVATE
  ${JETPEG_PROTOZERO_INCLUDE_DIR} ${JETPEG_UTFCPP_INCLUDE_DIR} ${JETPEG_LCMS_INCLUDE_DIR})
target_link_libraries(jetpeg_objects PRIVATE hwy::hwy pugixml::pugixml)
# Resize taps and sample tables must round alike on processors with and without fused multiply-add.
target_compile_options(jetpeg_objects PRIVATE -ffp-contract=off)
# So that a program that links the archive keeps only what it calls.
target_compile_options(jetpeg_objects PRIVATE -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # GCC would clear and copy structs with `rep`, whose start takes longer than a call of memset.
  target_compile_options(jetpeg_objects PRIVATE -mstringop-strategy=libcall)
endif()
if(JETPEG_PRECOMPILE_LIBRARY)
  precompile(jetpeg_objects)
endif()
include(${PROJECT_SOURCE_DIR}/cmake/cuda.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/hip.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/opencl.cmake)

add_library(jetpeg SHARED $<TARGET_OBJECTS:jetpeg_objects>)
add_library(jetpeg_static STATIC $<TARGET_OBJECTS:jetpeg_objects>)
# Hidden visibility alone would still export the standard library's templates.
export_only(jetpeg ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(jetpeg PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(jetpeg_static PROPERTIES OUTPUT_NAME jetpeg)
foreach(library jetpeg jetpeg_static)
  add_library(jetpeg::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE hwy::hwy pugixml::pugixml
    $<BUILD_INTERFACE:${JETPEG_LCMS_LIBRARY}> $<INSTALL_INTERFACE:lcms2> Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

# The library for the CPU alone, which needs no other: see lean.cpp. Link this and jetpeg_static.
add_library(jetpeg_lean OBJECT lean.cpp)
set_target_properties(jetpeg_lean PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_include_directories(jetpeg_lean PRIVATE . PUBLIC ${PROJECT_SOURCE_DIR}/include)
