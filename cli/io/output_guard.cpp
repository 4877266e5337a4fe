#include "io/output_guard.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <stdexcept>

#include "io/system.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

std::mutex guard_mutex;
FileSet protected_inputs, protected_results;

[[noreturn]] void refuse_overwrite(const std::string& name, const char* what) {
  throw std::runtime_error(
      fmt::format("will not overwrite {}, which is {}", printable(name), what));
}

}  // namespace

void protect_input(const FileId& id) {
  const std::lock_guard lock(guard_mutex);
  protected_inputs.insert(id);
}

void protect_result(const FileId& id) {
  const std::lock_guard lock(guard_mutex);
  protected_results.insert(id);
}

bool is_result_of_this_run(const FileId& id) {
  const std::lock_guard lock(guard_mutex);
  return protected_results.contains(id);
}

void require_unprotected(const struct stat& file, const std::string& name) {
  // A terminal or a socket may well be both read and written.
  if (!S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode)) return;
  const std::lock_guard lock(guard_mutex);
  if (protected_inputs.contains(FileId(file))) refuse_overwrite(name, "an input");
  if (protected_results.contains(FileId(file)))
    refuse_overwrite(name, "another result of this run");
}

bool rename_result(const FileId& id, const std::string& from, const fs::path& to,
                   const std::string& name) {
  protect_result(id);
  if (rename_without_replacing(from.c_str(), to.c_str())) return true;
  // The name is taken, or the file system lacks that flag. The lock keeps two results from both
  // passing the check against the same old file.
  static std::mutex renaming;
  const std::lock_guard lock(renaming);
  if (struct stat old{}; lstat(to.c_str(), &old) == 0) {
    if (!S_ISREG(old.st_mode)) refuse_overwrite(name, "no longer a plain file");
    require_unprotected(old, name);
  } else if (errno != ENOENT) {
    return false;
  }
  return std::rename(from.c_str(), to.c_str()) == 0;
}

}  // namespace jetpeg::cli
