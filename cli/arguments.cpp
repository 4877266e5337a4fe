// Every flag is declared here, since each file that includes CLI11 is slow to compile.
#include "arguments.h"

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <limits>
#include <memory>
#include <tuple>

#include "commands.h"
#include "image_file.h"
#include "observation.h"
#include "terminal.h"
#include "values.h"

namespace jetpeg::cli {
namespace {

constexpr int64_t kMaxThreads = 1024;
constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();
constexpr int64_t kMaxLimit = std::numeric_limits<int64_t>::max();

// A flag whose value `store` reads, with one of the functions in values.h.
CLI::Option* add_value(CLI::App& app, const std::string& flag, const char* shape,
                       const std::string& help,
                       const std::function<void(const std::string&)>& store) {
  const auto checked = [=](const std::string& text) {
    try {
      store(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(flag, error.what());
    }
  };
  return app.add_option_function<std::string>(flag, checked, help)->type_name(shape);
}

template <class Number>
CLI::Option* add_number(CLI::App& app, const std::string& flag, Number& target, int64_t least,
                        int64_t most, const std::string& help) {
  return add_value(app, flag, "N", help, [=, &target](const std::string& text) {
    target = static_cast<Number>(parse_number(text, least, most));
  });
}

// `store` gets the name's number.
CLI::Option* add_choice(CLI::App& app, const std::string& flag,
                        const std::vector<std::string>& names, const std::string& help,
                        const std::function<void(uint32_t)>& store) {
  const auto find = [=](const std::string& name) {
    store(static_cast<uint32_t>(std::ranges::find(names, name) - names.begin()));
  };
  return add_value(app, flag, "NAME", help, find)
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

void add_bit(CLI::App& app, const std::string& flag, uint32_t& flags, uint32_t bit,
             const std::string& help) {
  app.add_flag_callback(
      flag, [&flags, bit] { flags |= bit; }, help);
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  while (const char* name = jetpeg_format_name(names.size())) names.emplace_back(name);
  return names;
}

std::string reject_empty(const std::string& path) {
  return path.empty() ? "the name is empty" : "";
}

void add_size_flags(CLI::App& app, jetpeg_request& request) {
  constexpr int64_t kMaxSide = JETPEG_MAX_RESIZED_SIDE;
  auto* exact = add_value(app, "--resize", "WxH", "Resize to this size", [&](const auto& text) {
    std::tie(request.width, request.height) = parse_size(text);
    request.fit = JETPEG_FIT_EXACT;
  });
  add_choice(
      app, "--fit", {"exact", "inside", "cover"},
      "How the picture meets that size; inside and cover keep its aspect ratio",
      [&](uint32_t number) {
        request.fit = std::array{JETPEG_FIT_EXACT, JETPEG_FIT_INSIDE, JETPEG_FIT_COVER}.at(number);
      })
      ->needs(exact);
  auto* by_side = add_value(app, "--shorter-side", "N", "Resize so that the shorter side is this",
                            [&](const auto& text) {
                              request.side = static_cast<int32_t>(parse_number(text, 1, kMaxSide));
                              request.fit = JETPEG_FIT_SHORTER_SIDE;
                            })
                      ->excludes(exact);
  add_number(app, "--longest-side", request.longest_side, 1, kMaxSide,
             "Unless the other side would then exceed this")
      ->needs(by_side);
  auto* by_pixels = add_value(app, "--pixels", "[LEAST,]MOST", "Resize to within so many pixels",
                              [&](const auto& text) {
                                std::tie(request.least_pixels, request.most_pixels) =
                                    parse_range(text);
                                request.fit = JETPEG_FIT_PIXELS;
                              })
                        ->excludes(exact, by_side);
  add_number(app, "--multiple", request.multiple, 1, kMaxSide,
             "With sides that are a multiple of this")
      ->needs(by_pixels);
  add_bit(app, "--never-enlarge", request.flags, JETPEG_NEVER_ENLARGE,
          "Leave a smaller picture at its size");
  add_choice(app, "--filter", {"lanczos", "bicubic", "bilinear", "box", "nearest"},
             "How to resize (default: lanczos)", [&](uint32_t number) { request.filter = number; });
  add_bit(app, "--draft", request.flags, JETPEG_DRAFT,
          "Reduce as far as the size allows before resizing: faster, and other bytes");
}

void add_window_flags(CLI::App& app, jetpeg_request& request) {
  auto* window = add_value(app, "--window", "L,T,R,B", "Keep this rectangle of the resized picture",
                           [&](const auto& text) { request.window = parse_rect(text, true); });
  add_value(app, "--center", "WxH", "Keep this much of its middle", [&](const auto& text) {
    std::tie(request.window.right, request.window.bottom) = parse_size(text);
    request.flags |= JETPEG_CENTER_WINDOW;
  })->excludes(window);
  add_value(app, "--pad", "V[,V,V]", "Let either reach outside, and fill that with this colour",
            [&](const auto& text) {
              std::ranges::copy(parse_color(text), request.fill);
              request.fill[3] = UINT8_MAX;  // no black ink
              request.flags |= JETPEG_PAD;
            });
  add_choice(app, "--flip", {"x", "y", "xy"}, "Mirror left and right, top and bottom, or both",
             [&](uint32_t number) { request.flags |= (number + 1) * JETPEG_FLIP_X; });
}

void add_sample_flags(CLI::App& app, WorkOptions& work, const char* default_type) {
  jetpeg_request& request = work.request;
  add_choice(
      app, "--type", {"uint8", "float16", "bfloat16", "float32", "uint16", "stored"},
      fmt::format("The samples' type (default: {}; with --mean or --std, float32)", default_type),
      [&](uint32_t number) { work.sample_type = number; });
  auto* scale =
      add_value(app, "--scale", "F[,F,F]", "Multiply each channel's samples by this",
                [&](const auto& text) { std::ranges::copy(parse_factors(text), request.scale); });
  auto* offset = add_value(app, "--offset", "F[,F,F]", "Then add this", [&](const auto& text) {
    std::ranges::copy(parse_reals(text), request.offset);
  });
  add_value(app, "--mean", "F[,F,F]", "Or normalise: divide by 255 and subtract this",
            [&](const auto& text) { work.mean = parse_reals(text); })
      ->excludes(scale, offset);
  add_value(app, "--std", "F[,F,F]", "Then divide by this", [&](const auto& text) {
    work.deviation = parse_factors(text);
  })->excludes(scale, offset);
}

void add_step_flags(CLI::App& app, jetpeg_request& request) {
  app.option_defaults()->group("Steps, in their order");
  add_choice(app, "--reduce", {"1", "2", "4", "8"}, "Decode at this fraction of the size",
             [&](uint32_t number) { request.reduce = 1U << number; })
      ->type_name("N");
  add_bit(app, "--orient", request.flags, JETPEG_ORIENT,
          "Turn the picture upright, by its EXIF data");
  add_value(app, "--crop", "L,T,R,B", "Decode only this rectangle; R and B lie just outside it",
            [&](const auto& text) { request.crop = parse_rect(text, false); });
  add_size_flags(app, request);
  add_window_flags(app, request);
}

void add_format_flags(CLI::App& app, WorkOptions& work, const char* default_format) {
  app.add_option("--fmt", work.format, fmt::format("Pixel format (default: {})", default_format))
      ->type_name("FORMAT")
      ->transform(CLI::IsMember(format_names(), CLI::ignore_case));
  add_choice(app, "--yuv-color", {"full", "bt601", "bt709"},
             "Of Y and YUV pixels: JPEG's own full range (default), or video's limited one",
             [&](uint32_t number) {
               work.request.yuv_color_space = number == 0 ? 0 : JETPEG_COLOR_BT601 + number - 1;
             });
}

void add_encoding_flags(CLI::App& app, EncodingOptions& options,
                        const char* group = "The new file") {
  jetpeg_encoding& encoding = options.encoding;
  app.option_defaults()->group(group);
  auto* quality =
      add_number(app, "-q,--quality", encoding.quality, 1, 100, "From 1 to 100 (default: 75)");
  app.add_option("--qtables", options.quant_tables, "Or 64 or 128 quantisers, as text")
      ->type_name("FILE")
      ->excludes(quality);
  add_value(app, "--subsampling", "J:a:b",
            "444, 422, 420, 440, 411 or gray (default: 420; grey and YUV pixels keep theirs)",
            [&](const auto& text) { encoding.subsampling = parse_subsampling(text); });
  add_number(app, "--restart", encoding.restart_interval, 0, UINT16_MAX,
             "MCUs between restart markers (default: none)");
  add_bit(app, "--optimize", encoding.flags, JETPEG_OPTIMIZE, "Make Huffman tables for each image");
  add_bit(app, "--progressive", encoding.flags, JETPEG_PROGRESSIVE, "Write a progressive file");
  add_bit(app, "--scan-per-component", encoding.flags, JETPEG_SCAN_PER_COMPONENT,
          "Do not interleave the components");
  add_choice(app, "--jpeg-color", {"ycbcr", "rgb", "bt601", "bt709"},
             "The colour space inside the file (default: ycbcr)", [&](uint32_t number) {
               constexpr std::array<uint32_t, 4> kSpaces = {0, JETPEG_COLOR_RGB, JETPEG_COLOR_BT601,
                                                            JETPEG_COLOR_BT709};
               encoding.color_space = kSpaces.at(number);
             });
  add_value(app, "--dpi", "N", "Pixels per inch", [&](const auto& text) {
    encoding.density_unit = JETPEG_DENSITY_PER_INCH;
    encoding.density_x = encoding.density_y =
        static_cast<uint32_t>(parse_number(text, 1, UINT16_MAX));
  });
  app.add_option("--exif", options.exif, "EXIF data to include")->type_name("FILE");
  app.add_option("--xmp", options.xmp, "An XMP packet")->type_name("FILE");
  app.add_option("--icc", options.icc, "An ICC profile")->type_name("FILE");
  app.add_option("--comment", options.comment, "A comment");
}

void add_limit_flags(CLI::App& app, jetpeg_request& request) {
  add_number(app, "--max-pixels", request.max_pixels, 1, kMaxLimit,
             fmt::format("Fail a file with more pixels (default: {})", JETPEG_DEFAULT_MAX_PIXELS));
  add_number(app, "--max-scans", request.max_scans, 1, kMaxLimit,
             fmt::format("Fail a file with more scans (default: {})", JETPEG_DEFAULT_MAX_SCANS));
  add_value(app, "--max-memory", "MIB",
            fmt::format("Fail a file that needs more memory (default: {})",
                        JETPEG_DEFAULT_MAX_MEMORY >> 20U),
            [&](const auto& text) {
              request.max_memory = static_cast<uint64_t>(parse_number(text, 1, kMaxCount)) << 20U;
            });
}

void add_failure_flags(CLI::App& app, jetpeg_request& request) {
  add_bit(app, "--strict", request.flags, JETPEG_STRICT, "Fail a damaged file; do not warn");
  add_limit_flags(app, request);
}

void add_observation_flags(CLI::App& app, ObservationOptions& options) {
  app.add_flag("-v,--verbose", options.is_verbose, "Print where the time went");
  auto* trace = app.add_option("--trace", options.trace, "Write a timeline for the Perfetto UI")
                    ->check(reject_empty)
                    ->type_name("FILE");
  add_value(app, "--max-trace", "MIB",
            fmt::format("Drop its events past this size (default: {})",
                        JETPEG_DEFAULT_MAX_TRACE_BYTES >> 20U),
            [&](const auto& text) {
              options.max_trace_bytes = static_cast<uint64_t>(parse_number(text, 1, kMaxCount))
                                        << 20U;
            })
      ->needs(trace);
  app.add_option("--profile", options.profile,
                 "Print the top functions, and write their stacks for a flame graph")
      ->check(reject_empty)
      ->type_name("FILE");
}

void add_device_flags(CLI::App& app, WorkOptions& work, const char* default_device) {
  add_observation_flags(app, work.observation);
  app.add_option(
         "-D,--device", work.device,
         fmt::format("cpu, cuda[:N], opencl[:N], cl[:N] or auto (default: {})", default_device))
      ->check(reject_empty)
      ->type_name("DEVICE");
  add_number(app, "-t,--threads", work.threads, 1, kMaxThreads,
             "Working threads on the host (default: all that this process may use)");
  add_number(app, "-b,--batch", work.batch, 1, kMaxCount,
             "Images in a batch, at most (default: chosen for the device)");
  add_value(app, "--max-scratch", "MIB",
            "The library's max_scratch_bytes, in MiB of a GPU's memory", [&](const auto& text) {
              work.max_scratch_bytes = static_cast<size_t>(parse_number(text, 1, kMaxCount)) << 20U;
            });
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
  app.callback([=, &chosen] {
    chosen = [=] {
      if constexpr (requires { options->work; }) {
        return observe(options->work.observation, [=] { return run(*options); });
      } else {
        return run(*options);
      }
    };
  });
  return *options;
}

void add_files(CLI::App& app, Files& files) {
  add_inputs(app, files.inputs);
  app.add_option("-o,--output", files.output,
                 "A folder that mirrors the inputs; for one input file also a file, or - for "
                 "standard output")
      ->type_name("OUT")
      ->check(reject_empty)
      ->required();
}

void add_decode(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("decode", "Turn JPEG files into image files or raw pixels");
  DecodeOptions& options = bind(app, run_decode, chosen);
  add_files(app, options.files);
  app.add_option("--save", options.save, "File type (default: by OUT's extension, else by --fmt)")
      ->type_name("TYPE")
      ->transform(CLI::IsMember(file_type_names(), CLI::ignore_case));
  add_format_flags(app, options.work, "rgb");
  add_failure_flags(app, options.work.request);
  add_device_flags(app, options.work, "cpu");
  add_step_flags(app, options.work.request);
  add_sample_flags(app, options.work, "as stored, so 16 bits from a deep file");
}

void add_encode(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("encode", "Turn PNG, PNM, PAM, NPY or raw files into JPEG");
  EncodeOptions& options = bind(app, run_encode, chosen);
  add_files(app, options.files);
  add_value(app, "-s,--size", "WxH", "Of raw files",
            [&](const auto& text) { options.size = parse_size(text); });
  add_format_flags(app, options.work, "by a raw file's extension or an array's shape");
  add_device_flags(app, options.work, "cpu");
  add_encoding_flags(app, options.encoding);
}

void add_thumbnail(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand(
      "thumbnail", "Turn JPEG files into smaller, upright ones (default: within 512x512)");
  ThumbnailOptions& options = bind(app, run_thumbnail, chosen);
  add_files(app, options.files);
  app.add_flag_callback(
      "--no-orient", [&] { options.orients = false; }, "Do not turn the picture upright");
  app.add_flag_callback(
      "--no-draft", [&] { options.drafts = false; }, "Resize from the full size");
  add_bit(app, "--keep-metadata", options.flags, JETPEG_KEEP_METADATA,
          "Keep EXIF (with any GPS position), XMP, the comment and the density");
  add_bit(app, "--drop-icc", options.flags, JETPEG_DROP_ICC, "Leave out the colour profile too");
  add_failure_flags(app, options.work.request);
  add_device_flags(app, options.work, "cpu");
  add_step_flags(app, options.work.request);
  add_encoding_flags(app, options.encoding);
}

// Only for the list of commands, since it parses its own flags.
void add_gpujpeg(CLI::App& root, Command& /*chosen*/) {
  root.add_subcommand("gpujpeg", "Encode and decode with gpujpegtool's flags");
}

void add_info(CLI::App& root, Command& chosen) {
  CLI::App& app = *root.add_subcommand("info", "Describe JPEG files from their headers");
  InfoOptions& options = bind(app, run_info, chosen);
  add_inputs(app, options.inputs);
  auto* json = app.add_flag("--json", options.json, "Print a JSON array, with an object per file");
  app.add_option("--dump", options.dump, "Or write these bytes of one file to standard output")
      ->type_name("PART")
      ->transform(CLI::IsMember({"exif", "xmp", "icc"}, CLI::ignore_case))
      ->excludes(json);
}

void add_check(CLI::App& root, Command& chosen) {
  CLI::App& app =
      *root.add_subcommand("check", "List the damaged, odd and misnamed files of a data set");
  CheckOptions& options = bind(app, run_check, chosen);
  add_inputs(app, options.inputs);
  app.add_flag("--json", options.json, "Print a line of JSON for each such file");
  add_limit_flags(app, options.work.request);
  add_device_flags(app, options.work, "cpu");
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
  app.add_flag("--encode", options.encodes, "Decode once, untimed, and time encoding");
  add_format_flags(app, options.work, "native; rgb with --encode or any step but --crop");
  add_failure_flags(app, options.work.request);
  add_device_flags(app, options.work, "auto");
  add_number(app, "-d,--gpu", options.gpu, 0, kMaxCount,
             "Use the Nth GPU, from 0; with no GPU, 0 warns and takes the CPU");
  app.add_option("--be", "rocJPEG's back end; as there, only 0 is supported")
      ->type_name("N")
      ->check(CLI::IsMember({"0"}));
  app.add_flag("--json", options.json, "Print one JSON object in place of the summary");
  app.add_flag(
         "--sweep", options.sweeps,
         "Try the devices, thread counts and batch sizes that are not given, and name the best")
      ->excludes("--output", "--passes", "--gpu");
  add_step_flags(app, options.work.request);
  add_sample_flags(app, options.work, "uint8");
  add_encoding_flags(app, options.encoding, "With --encode");
  for (CLI::Option* option : app.get_options()) {
    if (option->get_group() == "With --encode") option->needs("--encode");
  }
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
  if (!words.empty() && words.front() == "gpujpeg") {
    return [words] { return run_gpujpeg({words.begin() + 1, words.end()}); };
  }
  CLI::App app("Batches of JPEG files to pixels and back, with libjpeg-turbo's exact bytes.",
               "jetpeg");
  app.set_version_flag("--version", fmt::format("jetpeg {}", jetpeg_version()));
  app.option_defaults()->take_last();
  app.require_subcommand(1);
  Command chosen;
  for (const auto add : {add_decode, add_encode, add_thumbnail, add_gpujpeg, add_info, add_check,
                         add_devices, add_perf})
    add(app, chosen);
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
