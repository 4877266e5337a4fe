#include "io/nested_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "commands.h"
#include "io/input_file.h"
#include "io/output_guard.h"
#include "io/system.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

constexpr const char* kAttribute = "user.jetpeg.result";

// The mark holds the size and time, since an attribute stays if a photo is copied over the file.
std::string mark_for(const struct stat& file) {
  const timespec time = modification_time(file);
  return fmt::format("{} {}.{:09}", file.st_size, time.tv_sec, time.tv_nsec);
}

bool is_marked(const std::string& path, const struct stat& file) {
  std::array<char, 64> mark{};
  return read_attribute(path, kAttribute, {mark.data(), mark.size() - 1}) > 0 &&
         mark.data() == mark_for(file);
}

void for_each_unmarked(const std::string& folder, const std::function<void(const FileId&)>& take) {
  walk({&folder, 1}, [&](const Input& input) {
    struct stat file {};
    if (input.kind == Input::Kind::kImage && stat(input.path.c_str(), &file) == 0 &&
        !is_marked(input.path, file)) {
      take(FileId(file));
    }
  });
}

}  // namespace

bool is_below_an_input(const std::string& folder, std::span<const std::string> inputs) {
  FileSet above;
  std::error_code ignored;
  for (fs::path up = resolve(fs::absolute(folder, ignored)); up.has_relative_path();) {
    up = up.parent_path();
    if (const auto id = id_of(up)) above.insert(*id);
  }
  return std::ranges::any_of(inputs, [&](const std::string& input) {
    const auto id = id_of_input(input);
    return id && above.contains(*id);
  });
}

void mark_as_result(const std::string& path) {
  struct stat file {};
  if (stat(path.c_str(), &file) != 0) return;
  write_attribute(path, kAttribute, mark_for(file));
}

uint64_t protect_originals(const RunFiles& files, const Reproduces& reproduces) {
  FileSet unmarked;
  bool has_any = false;
  for_each_unmarked(files.walk_options.output_folder, [&](const FileId& id) {
    unmarked.insert(id);
    has_any = true;
  });
  if (!has_any) return 0;

  const auto compare = [&](const Input& input) {
    if (input.kind != Input::Kind::kImage) return;
    const std::string output = resolve(files.output_path(input));
    const auto id = id_of(output);
    if (!id || !unmarked.contains(*id)) return;
    if (!can_be_read_again(input.path) || !reproduces(input.path, output)) {
      throw UsageError(fmt::format(
          "the output {} would overwrite a file in an input folder that is not known as an earlier "
          "result; move it, or choose another folder; nothing written",
          printable(files.output_path(input))));
    }
    unmarked.erase(*id);
  };
  walk(files.inputs, compare, files.walk_options);

  uint64_t count = 0;
  for_each_unmarked(files.walk_options.output_folder, [&](const FileId& id) {
    if (!unmarked.contains(id)) return;
    protect_input(id);
    ++count;
  });
  return count;
}

}  // namespace jetpeg::cli
