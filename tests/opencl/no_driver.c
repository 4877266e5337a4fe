/* Run where OpenCL is unusable: checks that the library says why, in words that hold the argument,
 * and does not switch to the CPU. It is not linked to OpenCL. */
#include <jetpeg/jetpeg.h>
#include <stdio.h>
#include <string.h>

static int holds(const char* message, const char* words) {
  puts(message != NULL ? message : "(no message)");
  return message != NULL && strstr(message, words) != NULL;
}

static jetpeg_status try_device(const char* device) {
  const jetpeg_context_options options = {.struct_size = sizeof options, .device = device};
  jetpeg_context* context = NULL;
  const jetpeg_status status = jetpeg_context_create(&options, &context);
  printf("%s: %s\n", device, jetpeg_status_name(status));
  if (status == JETPEG_OK) jetpeg_context_destroy(context);
  return status;
}

int main(int argc, char** argv) {
  const int passed = argc == 2 && holds(jetpeg_backend_problem(JETPEG_BACKEND_OPENCL), argv[1]) &&
                     try_device("opencl") == JETPEG_ERROR_DEVICE_UNAVAILABLE &&
                     holds(jetpeg_last_error(), argv[1]) && try_device("auto") == JETPEG_OK;
  return passed ? 0 : 1;
}
