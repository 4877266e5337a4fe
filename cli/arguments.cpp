// Every flag is declared here, since each file that includes CLI11 is slow to compile.
#include "arguments.h"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <memory>
#include <optional>

#include "commands.h"
#include "image_file.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

constexpr int64_t kMaxThreads = 1024;
constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxLimit = std::numeric_limits<int64_t>::max();

// Decimal only: CLI11's own conversion reads 010 as eight.
std::optional<int64_t> parse_number(std::string text, int64_t least, int64_t most) {
  CLI::detail::trim(text);
  int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || value < least || value > most) return std::nullopt;
  return value;
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Number& target, int64_t least,
                        int64_t most, const std::string& help) {
  const auto store = [=, &target](const std::string& text) {
    const auto value = parse_number(text, least, most);
    if (!value) {
      throw CLI::ValidationError(
          flag, fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
    }
    target = static_cast<Number>(*value);
  };
  return app.add_option_function<std::string>(flag, store, help)->type_name("N");
}

jetpeg_rect parse_crop(const std::string& text) {
  const auto parts = CLI::detail::split(text, ',');
  std::array<int32_t, 4> edges{};
  for (size_t i = 0; i < edges.size(); ++i) {
    const auto edge =
        parts.size() == edges.size() ? parse_number(parts[i], 0, kMaxCount) : std::nullopt;
    if (!edge) {
      throw CLI::ValidationError(
          "--crop", fmt::format("'{}' is not LEFT,TOP,RIGHT,BOTTOM in pixels from 0", text));
    }
    edges.at(i) = static_cast<int32_t>(*edge);
  }
  const auto [left, top, right, bottom] = edges;
  if (edges != decltype(edges){} && (right <= left || bottom <= top)) {
    throw CLI::ValidationError(
        "--crop", fmt::format("'{}' is empty: RIGHT must exceed LEFT, and BOTTOM must exceed TOP "
                              "(they are edges, not a size)",
                              text));
  }
  return {left, top, right, bottom};
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  while (const char* name = jetpeg_format_name(names.size())) names.emplace_back(name);
  return names;
}

std::string reject_empty(const std::string& path) {
  return path.empty() ? "the name is empty" : "";
}

void add_request_flags(CLI::App& app, WorkOptions& work, const char* default_format) {
  jetpeg_request& request = work.request;
  app.add_option("--fmt", work.format, fmt::format("Pixel format (default: {})", default_format))
      ->type_name("FORMAT")
      ->transform(CLI::IsMember(format_names(), CLI::ignore_case));
  app.add_option_function<std::string>(
         "--crop", [&](const std::string& text) { request.crop = parse_crop(text); },
         "Decode only this rectangle; R and B lie just outside it")
      ->type_name("L,T,R,B");
  app.add_flag_callback(
      "--strict", [&] { request.flags |= JETPEG_STRICT; }, "Fail a damaged file; do not warn");
  add_number(app, "--max-pixels", request.max_pixels, 1, kMaxLimit,
             fmt::format("Fail a file with more pixels (default: {})", JETPEG_DEFAULT_MAX_PIXELS));
  add_number(app, "--max-scans", request.max_scans, 1, kMaxLimit,
             fmt::format("Fail a file with more scans (default: {})", JETPEG_DEFAULT_MAX_SCANS));
}

void add_device_flags(CLI::App& app, WorkOptions& work, const char* default_device) {
  app.add_option(
         "-D,--device", work.device,
         fmt::format("cpu, cuda[:N], opencl[:N], cl[:N] or auto (default: {})", default_device))
      ->check(reject_empty)
      ->type_name("DEVICE");
  add_number(app, "-t,--threads", work.threads, 1, kMaxThreads,
             "Working threads on the host (default: all that this process may use)");
  add_number(app, "-b,--batch", work.batch, 1, kMaxCount,
             "Images in a batch, at most (default: chosen for the device)");
}

void add_inputs(CLI::App& app, std::vector<std::string>& inputs) {
  app.add_option("INPUT", inputs, "Files, folders (walked recursively), or - for standard input")
      ->type_name("")
      ->check(reject_empty)
      ->required();
}

// Adds a command whose flags fill the options that are returned.
template <class Options>
Options& bind(CLI::App& app, int (*run)(const Options&), Command& chosen) {
  auto options = std::make_shared<Options>();
  app.callback([=, &chosen] { chosen = [=] { return run(*options); }; });
  return *options;
}

void add_decode(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("decode", "Turn JPEG files into image files or raw pixels");
  DecodeOptions& options = bind(app, run_decode, chosen);
  add_inputs(app, options.inputs);
  app.add_option("-o,--output", options.output,
                 "A folder that mirrors the inputs; for one input file also a file, or - for "
                 "standard output")
      ->type_name("OUT")
      ->check(reject_empty)
      ->required();
  app.add_option("--save", options.save, "File type (default: by OUT's extension, else by --fmt)")
      ->type_name("TYPE")
      ->transform(CLI::IsMember(file_type_names(), CLI::ignore_case));
  add_request_flags(app, options.work, "rgb");
  add_device_flags(app, options.work, "cpu");
}

void add_info(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("info", "Describe JPEG files from their headers");
  InfoOptions& options = bind(app, run_info, chosen);
  add_inputs(app, options.inputs);
  app.add_flag("--json", options.json, "Print a JSON array, with an object per file");
}

void add_devices(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("devices", "List the devices, and why a back end has none");
  DevicesOptions& options = bind(app, run_devices, chosen);
  app.add_flag("--json", options.json, "Print one JSON object");
}

void add_perf(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("perf", "Time decoding, with jpegdecodeperf's flags");
  PerfOptions& options = bind(app, run_perf, chosen);
  app.add_option("-i,--input", options.input, "A file, or a folder (walked recursively)")
      ->type_name("PATH")
      ->check(reject_empty)
      ->required();
  app.add_option("-o,--output", options.output, "Save the raw pixels in this folder")
      ->type_name("DIR")
      ->check(reject_empty);
  add_number(app, "-n,--passes", options.passes, 1, kMaxCount,
             "Times to decode every file (default: 1)");
  add_request_flags(app, options.work, "native");
  add_device_flags(app, options.work, "auto");
  add_number(app, "-d,--gpu", options.gpu, 0, kMaxCount,
             "Use the Nth GPU, from 0; with no GPU, 0 warns and takes the CPU");
  app.add_option("--be", "rocJPEG's back end; as there, only 0 is supported")
      ->type_name("N")
      ->check(CLI::IsMember({"0"}));
  app.add_flag("--json", options.json, "Print one JSON object in place of the summary");
  app.footer("-fmt, -crop and -be also work with one dash.");
}

bool is_rocjpeg_flag(const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  return flag == "-fmt" || flag == "-crop" || flag == "-be";
}

// CLI11 reads [a,b] as a list and ++ as the end of a command, but both can be file names.
bool is_parser_syntax(const std::string& word) {
  return word == "++" || (word.starts_with('[') && word.ends_with(']'));
}

// The words as CLI11 wants them: long flags with two dashes, and the last word first.
std::vector<std::string> spell_for_parser(const std::vector<std::string>& words) {
  std::vector<std::string> spelled;
  bool names_only = false;
  for (const std::string& word : words) {
    if (word == "--" && !names_only) {
      names_only = true;
    } else if (is_parser_syntax(word) || (names_only && word.starts_with('-') && word != "-")) {
      spelled.push_back("./" + word);
    } else {
      spelled.push_back(is_rocjpeg_flag(word) ? "-" + word : word);
    }
  }
  std::reverse(spelled.begin(), spelled.end());
  return spelled;
}

Command show(const std::string& text) {
  return [text] {
    print(text);
    return kExitDone;
  };
}

// An unknown word explains more than the missing flag that CLI11 notices first.
[[noreturn]] void refuse(const CLI::App& app, const CLI::ParseError& error) {
  const auto unknown = app.remaining(true);
  const auto commands = app.get_subcommands();
  throw UsageError(fmt::format(
      "{} (see jetpeg {}--help)",
      unknown.empty() ? error.what() : fmt::format("unknown command or flag '{}'", unknown.front()),
      commands.empty() ? "" : commands.front()->get_name() + " "));
}

}  // namespace

Command parse_arguments(const std::vector<std::string>& words) {
  CLI::App app("Batches of JPEG files to pixels, with libjpeg-turbo's exact bytes.", "jetpeg");
  app.set_version_flag("--version", fmt::format("jetpeg {}", jetpeg_version()));
  app.option_defaults()->take_last();
  app.require_subcommand(1);
  Command chosen;
  for (const auto add : {add_decode, add_info, add_devices, add_perf}) add(app, chosen);
  if (words.empty()) {
    return [help = app.help()] {
      print_to_stderr(help);
      return kExitUsage;
    };
  }
  try {
    app.parse(spell_for_parser(words));
  } catch (const CLI::CallForHelp&) {
    return show(app.help());
  } catch (const CLI::CallForVersion& version) {
    return show(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    refuse(app, error);
  }
  return chosen;
}

}  // namespace jetpeg::cli
