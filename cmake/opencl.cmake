# The OpenCL back end needs only headers: its driver is loaded, and its kernels compiled, at run time.
set(opencl_script ${CMAKE_CURRENT_LIST_DIR}/embed_opencl.cmake)
set(opencl_source ${CMAKE_CURRENT_BINARY_DIR}/opencl_source.cpp)
add_custom_command(OUTPUT ${opencl_source}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/src -DENTRY=gpu/kernels/kernels.cu
    -DOUTPUT=${opencl_source} -P ${opencl_script}
  DEPENDS ${opencl_script}
  DEPFILE ${opencl_source}.d
  COMMENT "Embedding the OpenCL kernels"
  VERBATIM)

target_sources(jetpeg_objects PRIVATE ${opencl_source})
target_include_directories(jetpeg_objects SYSTEM PRIVATE ${JETPEG_OPENCL_INCLUDE_DIR})
