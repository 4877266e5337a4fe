#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "harness/benchmark.h"
#include "harness/device/in_flight.h"
#include "harness/ours.h"

namespace bench {
namespace {

constexpr int kExitSkipped = 77;  // the status by which Automake and others mark a skipped test

void add_options(CLI::App& command, unsigned takes, Settings& settings) {
  const auto add_number = [&command](const char* names, auto& value, const char* help, int low,
                                     int high) {
    command.add_option(names, value, help)->check(CLI::Range(low, high))->capture_default_str();
  };
  if ((takes & (kTakesFiles | kTakesPixels | kTakesAnyFiles)) != 0) {
    command.add_option("INPUT", settings.inputs, "Files and folders")
        ->required()
        ->check(CLI::ExistingPath);
  }
  if ((takes & (kTakesFiles | kTakesPixels)) != 0) {
    add_number("-n,--rounds", settings.timing.rounds, "Timed passes over the files", 1, 100000);
  }
  if ((takes & kTakesFiles) != 0) {
    Conversion& conversion = settings.conversion;
    command.add_option("--cut", conversion.cut, "First cut each to its middle N x N, losslessly")
        ->check(CLI::Range(1, 65535));
    command
        .add_option("--restart", conversion.restart,
                    "First put a restart marker after every N MCUs")
        ->check(CLI::Range(1, 65535));
    command.add_flag("--resave", conversion.resave, "First re-save each at quality 75, 4:2:0");
    command.add_flag("--progressive", conversion.progressive,
                     "First make each progressive, losslessly");
    command.add_flag("--optimize", conversion.optimize,
                     "First give each Huffman tables of its own, losslessly");
    command.add_flag("--arithmetic", conversion.arithmetic,
                     "First make each arithmetic-coded, losslessly");
  }
  if ((takes & kTakesRareKinds) != 0) {
    command.add_flag("--12-bit", settings.conversion.twelve_bits,
                     "First re-save each with 12-bit samples, at quality 75, 4:2:0");
    command
        .add_flag("--lossless", settings.conversion.lossless, "First re-save each as lossless JPEG")
        ->excludes("--12-bit", "--progressive", "--arithmetic");
  }
  if ((takes & kTakesCoding) != 0) {
    command.add_flag("--optimize", settings.coding.optimize, "Make Huffman tables for each image");
    command.add_flag("--progressive", settings.coding.progressive, "Write progressive files");
  }
  if ((takes & kTakesClock) != 0) {
    command.add_flag("--cpu-time", settings.timing.cpu_time,
                     "Count CPU time, which is steadier than wall time on a busy machine");
  }
  if ((takes & kTakesThreads) != 0) {
    add_number("-t,--threads", settings.threads, "Threads to compare with one", 2, 1024);
  }
  if ((takes & kTakesDoubling) != 0) {
    command.add_flag("--doubling", settings.doubles_threads,
                     "Also on 2, 4, 8... threads below that");
  }
  if ((takes & kTakesBatch) != 0) {
    add_number("-b,--batch", settings.batch, "Images in a batch", 1, 100000);
  }
  if ((takes & kTakesDevice) != 0) {
    DeviceSettings& device = settings.device;
    command.add_option("-D,--device", device.name, "As for jetpeg")->capture_default_str();
    add_number("-t,--threads", device.threads, "Threads on the host; 0 for all", 0, 1024);
    add_number("-b,--batch", device.batch, "Images in a batch", 1, 100000);
    add_number("--images", device.images, "Images in a round, repeating files; 0 for each once", 0,
               1000000);
  }
  if ((takes & kTakesNvjpeg) != 0) {
    command.add_option("--library", settings.nvjpeg_library, "libnvjpeg, if not the system's");
  }
  if ((takes & kTakesNoRival) != 0) {
    command.add_flag("--no-rival", settings.without_rival, "Time jetpeg alone")
        ->excludes("--library");
  }
  if ((takes & kTakesTuning) != 0) {
    command.add_flag("--single-changes", settings.single_changes,
                     "Change one setting at a time, in place of every combination");
  }
}

std::string describe(const Conversion& conversion) {
  std::vector<std::string> changes;
  if (conversion.cut != 0) changes.push_back(fmt::format("cut to {0}x{0}", conversion.cut));
  if (conversion.resave) changes.emplace_back("re-saved at quality 75 4:2:0");
  if (conversion.restart != 0)
    changes.push_back(fmt::format("restart markers every {} MCUs", conversion.restart));
  if (conversion.twelve_bits) changes.emplace_back("re-saved at 12 bits");
  if (conversion.lossless) changes.emplace_back("re-saved as lossless JPEG");
  if (conversion.progressive) changes.emplace_back("made progressive");
  if (conversion.optimize) changes.emplace_back("given tables of its own");
  if (conversion.arithmetic) changes.emplace_back("made arithmetic-coded");
  return changes.empty() ? "none" : fmt::format("{}", fmt::join(changes, ", "));
}

Row describe_setup(const Benchmark& benchmark, const Settings& settings) {
  const jetpeg_device_info cpu = Ours(0).context().device();
  Row setup{{"job", "benchmark", benchmark.name},
            {"jetpeg_version", "jetpeg", jetpeg_version()},
            {"peer_version", "libjpeg-turbo", Peer::version()},
            {"cpu", "CPU", cpu.name},
            {"cpu_threads", "CPU threads", size_t{cpu.compute_units}},
            {"simd", "SIMD", cpu.driver}};
  if ((benchmark.takes & kTakesFiles) != 0) {
    setup.push_back({"conversion", "conversion", describe(settings.conversion)});
  }
  if ((benchmark.takes & (kTakesFiles | kTakesPixels)) != 0) {
    setup.push_back({"rounds", "rounds", settings.timing.rounds});
    setup.push_back({"clock", "clock", settings.timing.cpu_time ? "cpu" : "wall"});
  }
  if ((benchmark.takes & kTakesDevice) != 0) {
    const jetpeg_device_info device = settings.device.open().device();
    setup.push_back({"device", "device", fmt::format("{}: {}", device.id, device.name)});
    setup.push_back({"driver", "driver", device.driver});
    setup.push_back({"batch", "batch", settings.device.batch});
    setup.push_back({"batches_in_flight", "in flight", batches_in_flight()});
  }
  return setup;
}

void measure(const Benchmark& benchmark, const Settings& settings, bool as_json, bool as_lines) {
  Row setup = describe_setup(benchmark, settings);
  Corpus corpus;
  if ((benchmark.takes & kTakesFiles) != 0)
    corpus = load_corpus(settings.inputs, settings.conversion);
  if ((benchmark.takes & kTakesPixels) != 0) corpus = load_frames(settings.inputs);
  Report report{std::move(setup), {}, corpus.left_out};
  if (as_lines) print_first_line(report);
  Table table(as_lines ? print_lines : Table::Listener());
  benchmark.run(settings, corpus, table);
  report.table = table.rows();
  if (!as_lines) (as_json ? print_json : print_text)(report);
}

int run(int argc, char** argv) {
  CLI::App app(
      "Measures jetpeg against its rivals, and exits with 1 if its bytes are not "
      "libjpeg-turbo's.\n"
      "Rates are the median round's. Ratios are the median, then the range over the rounds.");
  app.require_subcommand(1);
  Settings settings;
  bool json = false;
  bool json_lines = false;
  for (const Benchmark& benchmark : benchmarks()) {
    CLI::App* command = app.add_subcommand(benchmark.name, benchmark.description);
    add_options(*command, benchmark.takes, settings);
    command->add_flag("--json", json, "Print JSON");
    command->add_flag("--json-lines", json_lines, "Print each row as JSON once it is measured")
        ->excludes("--json");
    command->callback([&] { measure(benchmark, settings, json, json_lines); });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const Unavailable& error) {
    std::fprintf(stderr, "skipped: %s\n", error.what());
    return kExitSkipped;
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "jetpeg-bench: %s\n", error.what());
    return 1;
  }
}
