/* A C99 file compiled as under nvcc's --default-stream per-thread, without CUDA's headers. */
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include <jetpeg/cuda.h>

jetpeg_queue default_queue_of_a_per_thread_file(void) { return jetpeg_cuda_queue(NULL); }
