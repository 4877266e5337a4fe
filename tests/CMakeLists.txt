find_package(GTest REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Calls nothing in jetpeg, so that it goes with either library.
add_library(jetpeg_test_support STATIC
  support/encode_oracle.cpp support/files.cpp support/guarded_planes.cpp support/jpeg_maker.cpp support/oracle.cpp
  support/plane.cpp support/segments.cpp)
target_include_directories(jetpeg_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(jetpeg_test_support
  PRIVATE JETPEG_DEFAULT_IMAGES="${PROJECT_SOURCE_DIR}/../shared/images")
target_link_libraries(jetpeg_test_support PUBLIC GTest::gtest PRIVATE peer::jpeg)

add_library(jetpeg_test_main OBJECT support/main.cpp)
target_link_libraries(jetpeg_test_main PUBLIC GTest::gmock GTest::gtest Threads::Threads)

# A program is one CTest test, since its cases share contexts and a GPU's are slow to start. CTest
# cannot see its cases, so each program adds its counts and its reasons for skipping to this file,
# which CTest prints at the end.
set(summary ${CMAKE_CURRENT_BINARY_DIR}/summary.txt)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/CTestCustom.cmake @ONLY CONTENT [[
file(WRITE "@summary@" "")
set(CTEST_CUSTOM_POST_TEST "\"@CMAKE_COMMAND@\" -E cat \"@summary@\"")
]])

# A program and a CTest test from a folder's sources, linked to the libraries that follow.
function(add_test_folder name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE jetpeg_test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT JETPEG_TEST_SUMMARY=${summary} TIMEOUT 1200)
endfunction()

add_library(jetpeg_internals INTERFACE)
target_include_directories(jetpeg_internals INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(jetpeg_internals INTERFACE jetpeg_static)

add_test_folder(jetpeg_api_tests api jetpeg_test_main jetpeg)
add_test_folder(jetpeg_conformance_tests conformance jetpeg_test_main jetpeg)
add_test_folder(jetpeg_internal_tests internal jetpeg_test_main jetpeg_internals peer::jpeg)
add_test_folder(jetpeg_check_kernels kernels jetpeg_internals CLI11::CLI11 fmt::fmt)
add_subdirectory(cuda)
add_subdirectory(opencl)
