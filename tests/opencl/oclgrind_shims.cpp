// Oclgrind 21.10 forgets which bytes of a buffer are initialised when the host writes only a part
// of it, and gives a new buffer the record of a freed one. So under Oclgrind, and only there,
// uploads go through a kernel and buffers are never freed.
#include "opencl/harness.h"

namespace {

using jetpeg::test::check_cl;

bool is_simulated() {
  char name[256] = "";
  check_cl(
      clGetDeviceInfo(jetpeg::test::test_device(), CL_DEVICE_NAME, sizeof name, name, nullptr));
  return std::string_view(name).starts_with("Oclgrind");
}

cl_kernel make_copier(cl_context context) {
  const char* source =
      "kernel void copy(global uint4* from, global uint4* to) {"
      "  to[get_global_id(0)] = from[get_global_id(0)];"
      "}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check_cl(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  return clCreateKernel(program, "copy", nullptr);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset,
                            size_t bytes, const void* from, cl_uint wait_count,
                            const cl_event* wait_events, cl_event* done) {
  // The tests' own writes block, and fill whole buffers.
  if (!is_simulated() || blocks == CL_TRUE) {
    return REAL(clEnqueueWriteBuffer)(queue, to, blocks, offset, bytes, from, wait_count,
                                      wait_events, done);
  }
  if (offset != 0 || bytes % 16 != 0) return CL_INVALID_VALUE;
  cl_context context = jetpeg::test::shared_cl_context();
  static cl_kernel copier = make_copier(context);
  cl_mem source =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, const_cast<void*>(from), nullptr);
  check_cl(clSetKernelArg(copier, 0, sizeof(cl_mem), &source));
  check_cl(clSetKernelArg(copier, 1, sizeof(cl_mem), &to));
  const size_t items = bytes / 16;
  return clEnqueueNDRangeKernel(queue, copier, 1, nullptr, &items, nullptr, wait_count, wait_events,
                                done);
}

cl_int clReleaseMemObject(cl_mem memory) {
  return is_simulated() ? CL_SUCCESS : REAL(clReleaseMemObject)(memory);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
