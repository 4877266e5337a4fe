// The disk cache of compiled programs, seen through the calls that reach the driver.
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>

#include "opencl/harness.h"

namespace {

struct Spy {
  int compilations = 0;
  bool refuses_binaries = false;
  bool is_another_release = false;
  const char* source = nullptr;  // to compile instead
} spy;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* status) {
  ++spy.compilations;
  if (spy.source != nullptr) strings = &spy.source;
  return REAL(clCreateProgramWithSource)(context, count, strings, lengths, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (spy.refuses_binaries) {
    *status = CL_INVALID_BINARY;
    return nullptr;
  }
  return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                         status);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* full_size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, full_size);
  if (spy.is_another_release && name == CL_DRIVER_VERSION && value != nullptr) {
    ++*static_cast<char*>(value);
  }
  return status;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace jetpeg::test {
namespace {

namespace fs = std::filesystem;

Context make_decoder() {
  return Context(jetpeg_opencl_context_options(shared_cl_context(), test_device()));
}

// Whether a new context, which has to work, came from the source.
bool compiles() {
  const int before = spy.compilations;
  EXPECT_TRUE(Canvas(mixed_pictures()).decodes_on(make_decoder()));
  return spy.compilations != before;
}

void write_file(const fs::path& path, FileView bytes) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

class ProgramCache : public OpenclTest {
 protected:
  ProgramCache() {
    std::string pattern = testing::TempDir() + "jetpeg-cache-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
    folder_ = pattern;
    set_variable("JETPEG_CACHE_DIR", folder_);
  }

  ~ProgramCache() override {
    spy = {};
    for (const auto& [name, value] : old_values_) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
    fs::remove_all(folder_);
  }

  void set_variable(const char* name, const std::string& value) {
    const char* old = std::getenv(name);
    old_values_.emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }

  [[nodiscard]] std::vector<fs::path> entries(const fs::path& subfolder = ".") const {
    return {fs::directory_iterator(folder_ / subfolder), fs::directory_iterator()};
  }

  fs::path folder_;

 private:
  std::map<std::string, std::optional<std::string>> old_values_;
};

TEST_F(ProgramCache, SparesTheNextContextTheCompilerUnlessTheEntryIsDamaged) {
  ASSERT_TRUE(compiles());
  ASSERT_EQ(entries().size(), 1);
  EXPECT_FALSE(compiles());

  const File whole = read_file(entries()[0]);
  File flipped = whole;
  flipped[flipped.size() / 2] ^= 1;
  for (const File& damaged : {File(), File(whole.begin(), whole.end() - 1), flipped}) {
    write_file(entries()[0], damaged);
    EXPECT_TRUE(compiles()) << damaged.size() << " of " << whole.size() << " bytes";
  }
  EXPECT_FALSE(compiles());
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(ProgramCache, IsNotUsedOnceStale) {
  ASSERT_TRUE(compiles());
  const fs::path old_entry = entries().at(0);
  spy.is_another_release = true;
  EXPECT_TRUE(compiles());
  ASSERT_EQ(entries().size(), 2);
  const fs::path new_entry = entries()[entries()[0] == old_entry ? 1 : 0];
  fs::rename(old_entry, new_entry);
  EXPECT_TRUE(compiles());
  EXPECT_FALSE(compiles());
  spy.refuses_binaries = true;
  EXPECT_TRUE(compiles());
}

// Permissions would not stop root, so files and folders stand in each other's way.
TEST_F(ProgramCache, NeedNotBeWritable) {
  ASSERT_TRUE(compiles());
  const fs::path entry = entries().at(0);
  set_variable("JETPEG_CACHE_DIR", entry / "below a file");
  EXPECT_TRUE(compiles());

  set_variable("JETPEG_CACHE_DIR", folder_);
  fs::remove(entry);
  fs::create_directory(entry);
  EXPECT_TRUE(compiles());
  EXPECT_EQ(entries().size(), 1) << "a draft was left behind";
}

TEST_F(ProgramCache, IsInTheUsersCacheFolderByDefault) {
  set_variable("JETPEG_CACHE_DIR", "");
  set_variable("HOME", folder_ / "home");
  set_variable("XDG_CACHE_HOME", folder_ / "xdg");
  EXPECT_TRUE(compiles());
  EXPECT_EQ(entries("xdg/jetpeg/opencl").size(), 1);
  set_variable("XDG_CACHE_HOME", "");
  EXPECT_TRUE(compiles());
  EXPECT_EQ(entries("home/.cache/jetpeg/opencl").size(), 1);
}

TEST_F(ProgramCache, GetsNothingFromAFailedBuildWhoseLogIsReported) {
  spy.source = "#error words from the log\n";
  try {
    make_decoder();
    ADD_FAILURE() << "a context was made without kernels";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), JETPEG_ERROR_DEVICE_UNAVAILABLE);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "words from the log", error.what());
  }
  EXPECT_TRUE(entries().empty());
}

}  // namespace
}  // namespace jetpeg::test
