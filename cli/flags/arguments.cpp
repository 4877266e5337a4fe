// The flags are in headers that only this file includes, since each use of CLI11 is slow to
// compile.
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <algorithm>

#include "commands.h"
#include "flags/completion.h"
#include "flags/subcommands.h"
#include "terminal.h"

namespace jetpeg::cli {
namespace {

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

// CLI11 reports a missing flag before an unknown word, but the word is the likelier mistake.
[[noreturn]] void refuse(const CLI::App& app, const CLI::ParseError& error) {
  const auto unknown = app.remaining(true);
  const auto commands = app.get_subcommands();
  throw UsageError(fmt::format(
      "{} (see jetpeg {}--help)",
      unknown.empty() ? error.what() : fmt::format("unknown command or flag '{}'", unknown.front()),
      commands.empty() ? "" : commands.front()->get_name() + " "));
}

}  // namespace

int run_command(const std::vector<std::string>& words) {
  if (!words.empty() && words.front() == "gpujpeg")
    return run_gpujpeg({words.begin() + 1, words.end()});
  // The program's own words must not meet the parser.
  if (words.size() > 1 && words.front() == "run" &&
      (words[1] == "--" || !words[1].starts_with('-')))
    return run_program({words.begin() + (words[1] == "--" ? 2 : 1), words.end()});
  CLI::App app("Batches of JPEG files to pixels and back, with libjpeg-turbo's exact bytes.",
               "jetpeg");
  app.set_version_flag("--version", fmt::format("jetpeg {}", jetpeg_version()));
  app.option_defaults()->take_last();
  app.require_subcommand(1);
  Command chosen;
  for (const auto add : {add_decode, add_encode, add_thumbnail, add_transform, add_run, add_gpujpeg,
                         add_info, add_check, add_devices, add_perf})
    add(app, chosen);
  if (words.empty()) {
    print_to_stderr(app.help());
    return kExitUsage;
  }
  if (words.front() == "--complete") {
    print(list_completions(app, std::span(words).subspan(1)));
    return kExitDone;
  }
  try {
    app.parse(spell_for_parser(words));
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return kExitDone;
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
    return kExitDone;
  } catch (const CLI::ParseError& error) {
    refuse(app, error);
  }
  return chosen();
}

}  // namespace jetpeg::cli
