// Starts a program with the libraries that stand in for libjpeg and TurboJPEG.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "commands.h"
#include "io/file_id.h"
#include "io/system.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

constexpr std::array kPreloaded = {"libjpeg.so.62", "libjpeg.so.8", "libturbojpeg.so.0"};
constexpr int kExitCannotStart = 126, kExitNotFound = 127;  // as from a shell

fs::path find_libraries(const fs::path& from) {
  std::string tried;
  for (const char* way : {JETPEG_WAYS_TO_PRELOADED}) {
    fs::path folder = (from / way).lexically_normal();
    if (std::ranges::all_of(kPreloaded,
                            [&](const char* name) { return id_of(folder / name).has_value(); }))
      return folder;
    tried += (tried.empty() ? "" : " or ") + printable(folder.native());
  }
  throw std::runtime_error(fmt::format("cannot find all of {}, {} and {} in {}", kPreloaded[0],
                                       kPreloaded[1], kPreloaded[2], tried));
}

// The loader splits LD_PRELOAD at spaces and colons, and expands words such as $LIB.
bool can_be_preloaded_from(const fs::path& folder) {
  return folder.is_absolute() && folder.native().find_first_of(" :$") == std::string::npos;
}

// The link stays, since the program's children may need it at any time. It is never in a shared
// folder such as /tmp, where another user could put libraries of their own in its place.
fs::path link_to(const fs::path& folder) {
  const std::string name = fmt::format("preload-{:016x}", fs::hash_value(folder));
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "jetpeg"},
                                        {"HOME", ".cache/jetpeg"},
                                        {"XDG_RUNTIME_DIR", "jetpeg"}}) {
    const char* place = std::getenv(variable);
    if (place == nullptr || !can_be_preloaded_from(place)) continue;
    fs::path link = fs::path(place) / below / name;
    std::error_code ignored;
    fs::create_directories(link.parent_path(), ignored);
    fs::create_directory_symlink(folder, link, ignored);
    if (fs::read_symlink(link, ignored) == folder) return link;
  }
  throw std::runtime_error(fmt::format(
      "LD_PRELOAD cannot name {}, which has a space, a colon or a $; set XDG_CACHE_HOME "
      "to a folder of your own without them, to hold a link",
      printable(folder.native())));
}

// The user's own entries stay first, as a sanitizer's runtime must be.
void preload_from(const fs::path& folder) {
  const char* given = std::getenv("LD_PRELOAD");
  std::string list = given != nullptr ? given : "";
  for (const char* name : kPreloaded) list += (list.empty() ? "" : ":") + (folder / name).native();
  if (setenv("LD_PRELOAD", list.c_str(), 1) != 0) throw_errno("cannot set LD_PRELOAD");
}

}  // namespace

int run_program(std::vector<std::string> words) {
  if (words.empty()) throw UsageError("PROGRAM is required (see jetpeg run --help)");
  const fs::path own = folder_of_preloading_command();
  const fs::path folder = find_libraries(own);
  preload_from(can_be_preloaded_from(folder) ? folder : link_to(folder));
  // auditwheel has Python start the command, and the program must not inherit what Python ignores.
  if (own.filename() == "jetpeg.scripts") {
    for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_DFL));
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments.front(), arguments.data());
  const int cause = errno;
  report(fmt::format("cannot start {}: {}", printable(words.front()), std::strerror(cause)));
  return cause == ENOENT ? kExitNotFound : kExitCannotStart;
}

}  // namespace jetpeg::cli
