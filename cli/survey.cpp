#include "survey.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <system_error>

#include "commands.h"
#include "output_file.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

// What an image does to a file (by its identity) or to a name (by its path without links). In this
// order, any two uses that conflict are neighbours once sorted.
enum Use : uint64_t { kReadsFile, kReplacesFile, kWritesName, kNeedsFolder };
constexpr uint64_t kUseBits = 3;

bool conflict(Use first, Use second) {
  const auto [low, high] = std::minmax(first, second);
  return (low == kReadsFile && high == kReplacesFile) ||
         (low == kWritesName && high >= kWritesName);
}

struct Claim {
  Use use;
  std::string subject;
  std::string input;
  std::string output;
};

uint64_t subject_hash(const Claim& claim) {
  return std::hash<std::string>()(claim.subject) & ~kUseBits;
}

[[noreturn]] void refuse(const std::string& why) { throw UsageError(why + "; nothing written"); }

[[noreturn]] void refuse_conflict(const Claim& earlier, const Claim& later) {
  const Claim& low = earlier.use <= later.use ? earlier : later;
  const Claim& high = earlier.use <= later.use ? later : earlier;
  if (low.use == kReadsFile) {
    refuse(fmt::format("the output {} would overwrite the input {}", printable(high.output),
                       printable(low.input)));
  }
  if (high.use == kWritesName) {
    refuse(fmt::format("{} and {} would both be written to {}", printable(low.input),
                       printable(high.input), printable(high.output)));
  }
  refuse(fmt::format("{} would be written to {}, which {} needs as a folder", printable(low.input),
                     printable(low.output), printable(high.input)));
}

fs::path without_links(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  const fs::path& best = error ? absolute : real;
  return best.has_filename() ? best : best.parent_path();
}

// Lists what each image would do to the file system.
class ClaimLister {
 public:
  explicit ClaimLister(std::function<void(const Claim&)> take) : take_(std::move(take)) {}

  void list(const std::string& input, const std::string& output) {
    claim_ = {kReadsFile, {}, input, output};
    claim_file(kReadsFile, input == "-" ? id_of_descriptor(STDIN_FILENO) : id_of(input));
    if (output.empty()) return;
    struct stat old {};
    const bool exists =
        (output == "-" ? fstat(STDOUT_FILENO, &old) : stat(output.c_str(), &old)) == 0;
    if (exists && S_ISDIR(old.st_mode)) {
      refuse(fmt::format("{} would be written to {}, which is a folder", printable(input),
                         printable(output)));
    }
    if (exists && S_ISREG(old.st_mode)) claim_file(kReplacesFile, FileId(old));
    if (output == "-" || (exists && !S_ISREG(old.st_mode))) return;
    const fs::path target = follow_links(output);
    if (target.parent_path() != folder_) enter_folder(target.parent_path());
    claim(kWritesName, real_folder_ / target.filename());
  }

 private:
  void claim(Use use, std::string subject) {
    claim_.use = use;
    claim_.subject = std::move(subject);
    take_(claim_);
  }

  void claim_file(Use use, const std::optional<FileId>& id) {
    if (id) claim(use, fmt::format("{}:{}", id->device, id->inode));
  }

  // Claims the folders that have yet to be made.
  void enter_folder(const fs::path& folder) {
    folder_ = folder;
    real_folder_ = without_links(folder);
    for (fs::path up = real_folder_; up.has_relative_path() && !is_folder(up);
         up = up.parent_path()) {
      if (id_of(up)) {
        refuse(fmt::format("{} is not a folder, so it cannot hold {}", printable(up.native()),
                           printable(claim_.output)));
      }
      claim(kNeedsFolder, up);
    }
  }

  std::function<void(const Claim&)> take_;
  Claim claim_{};
  std::optional<fs::path> folder_;
  fs::path real_folder_;
};

Survey list_claims(std::span<const std::string> inputs, Sought sought,
                   const OutputPath& output_path, const std::function<void(const Claim&)>& take) {
  Survey counts;
  ClaimLister lister(take);
  Progress progress("Checked", 0);
  walk(
      inputs,
      [&](const Input& input) {
        if (input.kind == Input::Kind::kOther) ++counts.passed_over;
        if (input.kind == Input::Kind::kImage) {
          ++counts.images;
          lister.list(input.path, output_path(input));
        }
        progress.advance();
      },
      sought);
  return counts;
}

// Walks again for the names behind a suspect hash. Returns if it was only the hash that they share.
void examine(uint64_t hash, std::span<const std::string> inputs, Sought sought,
             const OutputPath& output_path) {
  std::map<std::pair<std::string, Use>, Claim> seen;
  list_claims(inputs, sought, output_path, [&](const Claim& claim) {
    if (subject_hash(claim) != hash) return;
    for (const auto& [key, earlier] : seen) {
      if (earlier.subject == claim.subject && conflict(earlier.use, claim.use)) {
        refuse_conflict(earlier, claim);
      }
    }
    seen.try_emplace({claim.subject, claim.use}, claim);
  });
}

}  // namespace

Survey survey(std::span<const std::string> inputs, const OutputPath& output_path, Sought sought) {
  std::deque<uint64_t> claims;  // grows without a vector's spare room and copies
  const Survey counts = list_claims(inputs, sought, output_path, [&](const Claim& claim) {
    claims.push_back(subject_hash(claim) | claim.use);
  });
  std::sort(claims.begin(), claims.end());
  for (size_t i = 1; i < claims.size(); ++i) {
    const uint64_t hash = claims[i] & ~kUseBits;
    if (hash == (claims[i - 1] & ~kUseBits) &&
        conflict(Use{claims[i - 1] & kUseBits}, Use{claims[i] & kUseBits})) {
      examine(hash, inputs, sought, output_path);
    }
  }
  return counts;
}

}  // namespace jetpeg::cli
