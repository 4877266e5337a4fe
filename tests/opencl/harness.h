// A caller that has OpenCL objects of its own.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <jetpeg/opencl.h>

#include <jetpeg/jetpeg.hpp>
#include <memory>
#include <string>
#include <vector>

#include "support/guarded_planes.h"
#include "support/jpeg_maker.h"

// The library finds the OpenCL functions that this program defines before the loader's own.
#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace jetpeg::test {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Throws for an error.
void check_cl(cl_int status);

// The first GPU, else the first device, else null.
cl_device_id test_device();

Owned<cl_context> make_cl_context();
// One of each for all tests, since they are slow to start. The second works in the first. They are
// never destroyed, since a driver may have shut down by the time that statics are.
cl_context shared_cl_context();
const Context& shared_decoder();

Owned<cl_command_queue> make_queue(cl_command_queue_properties properties = 0,
                                   cl_context context = shared_cl_context());
Owned<cl_mem> make_buffer(size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
                          cl_context context = shared_cl_context());

testing::AssertionResult failed_with(const jetpeg_result& result, jetpeg_status status,
                                     const std::string& text);

struct Picture {
  File file;
  jetpeg_request request = make<jetpeg_request>();
};

// Different sizes, samplings, processes and formats.
std::vector<Picture> mixed_pictures(uint32_t seed = 1);

// One cl_mem for the planes of some pictures, which ends with the last row. Its other bytes are
// guards. The CPU decodes into a host copy of it, for comparison.
class Canvas {
 public:
  explicit Canvas(std::vector<Picture> pictures, Spacing spacing = {},
                  cl_mem_flags flags = CL_MEM_READ_WRITE);

  [[nodiscard]] cl_mem buffer() const { return buffer_.get(); }
  [[nodiscard]] const File& blank() const { return blank_; }
  // Without a queue, it does not wait for any work.
  [[nodiscard]] File read(cl_command_queue queue = nullptr) const;

  [[nodiscard]] testing::AssertionResult is_cpu_output(const File& bytes) const;
  [[nodiscard]] testing::AssertionResult are_cpu_results(
      std::span<const jetpeg_result> results) const;
  // Decodes with no queue, and checks both.
  [[nodiscard]] testing::AssertionResult decodes_on(const Context& decoder) const;

  std::vector<jetpeg_decode_item> items;

 private:
  size_t lay_out(Spacing spacing);
  void point_items_at(void* data, uint32_t memory);

  std::vector<Picture> pictures_;
  File blank_, cpu_output_;
  std::vector<jetpeg_result> cpu_results_;
  Owned<cl_mem> buffer_{nullptr, clReleaseMemObject};
};

class OpenclTest : public testing::Test {
 protected:
  void SetUp() override {
    if (test_device() == nullptr) GTEST_SKIP() << "there is no OpenCL device";
  }
};

}  // namespace jetpeg::test
