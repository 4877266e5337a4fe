find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(jetpeg_bench ${sources})
set_target_properties(jetpeg_bench PROPERTIES OUTPUT_NAME jetpeg-bench)
target_include_directories(jetpeg_bench PRIVATE .)
target_include_directories(jetpeg_bench SYSTEM PRIVATE ${JETPEG_PROTOZERO_INCLUDE_DIR})
# Both decoders are shared libraries, so that neither is called more cheaply.
target_link_libraries(jetpeg_bench PRIVATE
  jetpeg peer::turbojpeg CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})

# The TurboJPEG API cannot tell its release, so it is read from the header beside the library.
target_include_directories(jetpeg_bench SYSTEM PRIVATE
  $<TARGET_PROPERTY:peer::jpeg,INTERFACE_INCLUDE_DIRECTORIES>)

# nvJPEG is loaded at run time. Its header, if there is one, only checks the declarations.
find_package(CUDAToolkit QUIET)
find_path(JETPEG_NVJPEG_HEADERS nvjpeg.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
  DOC "The folder of nvjpeg.h, to check the benchmark's declarations against")
if(CUDAToolkit_FOUND AND JETPEG_NVJPEG_HEADERS)
  target_compile_definitions(jetpeg_bench PRIVATE BENCH_HAS_NVIDIA_HEADERS)
  target_include_directories(jetpeg_bench SYSTEM PRIVATE
    ${JETPEG_NVJPEG_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
endif()

if(JETPEG_BUILD_TESTS)
  add_library(nvjpeg_stand_in MODULE ${PROJECT_SOURCE_DIR}/tests/bench/nvjpeg_stand_in.cpp)
  target_include_directories(nvjpeg_stand_in PRIVATE .)
  target_link_libraries(nvjpeg_stand_in PRIVATE jetpeg)
endif()
