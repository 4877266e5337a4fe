# Builds on its own against an installed jetpeg: cmake -S examples -B out && cmake --build out
cmake_minimum_required(VERSION 3.22)
project(jetpeg_examples LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(jetpeg 0.1 REQUIRED)
endif()

add_executable(example_decode decode.c)
target_link_libraries(example_decode PRIVATE jetpeg::jetpeg)

add_executable(example_tensor tensor.c)
target_link_libraries(example_tensor PRIVATE jetpeg::jetpeg)

add_executable(example_stream stream.c)
target_link_libraries(example_stream PRIVATE jetpeg::jetpeg)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cudart_static)
  add_executable(example_decode_cuda decode_cuda.c)
  target_link_libraries(example_decode_cuda PRIVATE jetpeg::jetpeg CUDA::cudart_static)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  foreach(name decode_opencl chain_opencl)
    add_executable(example_${name} ${name}.c)
    target_link_libraries(example_${name} PRIVATE jetpeg::jetpeg OpenCL::OpenCL)
  endforeach()
endif()

if(TARGET jetpeg::jetpeg_static)
  add_executable(example_decode_static decode.c)
  target_link_libraries(example_decode_static PRIVATE jetpeg::jetpeg_static)
endif()
