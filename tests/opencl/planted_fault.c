/* Runs the kernel that its argument names. Each has a fault that oclgrind.sh has to notice. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static const char* const kSource =
    "kernel void race(global uint* out, global uint* in) { out[0] = get_global_id(0); }\n"
    "kernel void unset(global uint* out, global uint* in) { if (in[0]) out[get_global_id(0)] = 1; "
    "}\n"
    "kernel void stray(global uint* out, global uint* in) { out[get_global_id(0) + 1] = 1; }\n";

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const size_t items = 2;
  const char* source = kSource;
  cl_platform_id platform = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  cl_device_id device = NULL;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, argv[1], NULL);
  for (cl_uint i = 0; i < 2; ++i) {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, items * sizeof(cl_uint), NULL, NULL);
    if (kernel != NULL) clSetKernelArg(kernel, i, sizeof(cl_mem), &buffer);
  }
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  if (kernel != NULL) clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
  clFinish(queue);
  return 0;
}
