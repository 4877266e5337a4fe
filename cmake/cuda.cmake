# Gives jetpeg_objects its CUDA back end: the kernels as one embedded fatbin and the code that runs
# them or, without a toolkit, an explanation. Nothing of NVIDIA's is linked.
option(JETPEG_CUDA "Build the CUDA back end if nvcc is found" ON)
# A cubin also runs on the later cards of its major version, and PTX on all others.
set(JETPEG_CUDA_ARCHITECTURES "75;80;90;100;120" CACHE STRING
  "Compute capabilities to compile for, of those that nvcc knows; the lowest also gives the PTX")

set(cuda_folder ${PROJECT_SOURCE_DIR}/src/gpu/cuda)
set(cuda_kernels ${PROJECT_SOURCE_DIR}/src/gpu/kernels/kernels.cu)

function(choose_cuda_architectures result)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code
    OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  set(chosen)
  foreach(architecture IN LISTS JETPEG_CUDA_ARCHITECTURES)
    if(known MATCHES "sm_${architecture}\n")
      list(APPEND chosen ${architecture})
    endif()
  endforeach()
  if(NOT chosen)
    message(FATAL_ERROR "nvcc knows none of JETPEG_CUDA_ARCHITECTURES "
      "(${JETPEG_CUDA_ARCHITECTURES}). Use numbers from:\n${known}")
  endif()
  list(SORT chosen COMPARE NATURAL)
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()

function(add_cuda_back_end)
  choose_cuda_architectures(architectures)
  list(GET architectures 0 oldest)
  list(JOIN architectures ",sm_" cubins)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/cuda_kernels)
  # conda's toolkit has it only beside the nvcc that is on the PATH.
  cmake_path(GET CUDAToolkit_NVCC_EXECUTABLE PARENT_PATH beside_nvcc)
  find_program(bin2c bin2c HINTS ${CUDAToolkit_BIN_DIR} ${beside_nvcc} NO_CACHE REQUIRED)
  # One PTX feeds every cubin, which halves the time. Left uncompressed, the fatbin can be read by
  # the emulator. nvcc's messages go to the report, and are shown if it fails.
  add_custom_command(OUTPUT ${stem}.c BYPRODUCTS ${stem}.fatbin ${stem}.txt
    COMMAND sh -c [["$@" 2>"$0" || ! cat "$0" >&2]] ${stem}.txt
      ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin --no-compress --resource-usage -std=c++17
      -arch=compute_${oldest} -code=sm_${cubins},compute_${oldest} -I${PROJECT_SOURCE_DIR}/src
      -MD -MF ${stem}.d -MT ${stem}.c -o ${stem}.fatbin ${cuda_kernels}
    COMMAND ${bin2c} --const --type longlong --name jetpeg_cuda_fatbin
      ${stem}.fatbin > ${stem}.c
    DEPENDS ${cuda_kernels} DEPFILE ${stem}.d VERBATIM
    COMMENT "Compiling the CUDA kernels for sm_${cubins}")

  file(GLOB sources CONFIGURE_DEPENDS ${cuda_folder}/*.cpp)
  list(REMOVE_ITEM sources ${cuda_folder}/absent.cpp)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE includes)
  list(REMOVE_ITEM includes -isystem/usr/include)
  set_source_files_properties(${sources} PROPERTIES
    COMPILE_OPTIONS "${includes}" COMPILE_DEFINITIONS JETPEG_OLDEST_CUDA_CARD=${oldest})
  find_path(JETPEG_NVTX_HEADERS nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
    NO_DEFAULT_PATH)
  if(JETPEG_NVTX_HEADERS)
    set_source_files_properties(${PROJECT_SOURCE_DIR}/src/trace/nvtx.cpp PROPERTIES
      COMPILE_OPTIONS "${includes}" COMPILE_DEFINITIONS JETPEG_HAS_NVTX SKIP_PRECOMPILE_HEADERS ON)
  endif()
  target_sources(jetpeg_objects PRIVATE ${sources} ${stem}.c)
  set_target_properties(jetpeg_objects PROPERTIES
    C_VISIBILITY_PRESET hidden
    JETPEG_CUDA_REPORT ${stem}.txt)
endfunction()

# nvcc refuses a compiler that is newer than itself, which must not cost pip's users the whole package.
function(try_nvcc result)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/nvcc_trial)
  file(WRITE ${stem}.cu "__global__ void kernel() {}\n")
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --ptx -std=c++17 -arch=compute_75 -o ${stem}.ptx ${stem}.cu
    RESULT_VARIABLE failed)
  set(${result} "${failed}" PARENT_SCOPE)
endfunction()

if(SKBUILD)
  set(build_again "run pip install again with --force-reinstall --no-cache-dir")
  set(define --config-settings=cmake.define.)
else()
  set(build_again "build again")
  set(define -D)
endif()

set(why_no_cuda)
if(JETPEG_CUDA)
  find_package(CUDAToolkit 11.8 QUIET)
endif()
if(NOT JETPEG_CUDA)
  set(why_no_cuda "it was turned off. Build again with ${define}JETPEG_CUDA=ON")
elseif(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  set(why_no_cuda "nvcc 11.8 or later was not found. Put it on the PATH and ${build_again}")
elseif(SKBUILD)
  try_nvcc(nvcc_failed)
  if(nvcc_failed)
    string(CONCAT why_no_cuda "nvcc ${CUDAToolkit_VERSION} could not compile an empty kernel. "
      "Give it a g++ that it supports and ${build_again} --verbose")
  endif()
endif()

if(NOT why_no_cuda)
  message(STATUS "Back ends: CPU, CUDA, OpenCL")
  add_cuda_back_end()
else()
  message(STATUS "Back ends: CPU, OpenCL. No CUDA back end: ${why_no_cuda}")
  target_sources(jetpeg_objects PRIVATE ${cuda_folder}/absent.cpp)
  set_source_files_properties(${cuda_folder}/absent.cpp PROPERTIES
    COMPILE_DEFINITIONS "JETPEG_WHY_NO_CUDA=\"${why_no_cuda}\"")
  set_target_properties(jetpeg_objects PROPERTIES JETPEG_WHY_NO_CUDA "${why_no_cuda}")
endif()
