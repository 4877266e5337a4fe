// What the scripts in completions/ offer, taken from the parser so that it is never out of date.
#pragma once

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <span>

namespace jetpeg::cli {

// CLI11 tells an option's choices only in the description of its check: {one,two}.
inline std::string list_choices(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const size_t open = type.find('{');
  if (open == std::string::npos) return "";
  std::string lines = type.substr(open + 1, type.find('}') - open - 1) + "\n";
  std::ranges::replace(lines, ',', '\n');
  return lines;
}

inline std::string list_flags(const CLI::App& app) {
  std::string lines;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_snames())
      lines += fmt::format("-{}\t{}\n", name, option->get_description());
    for (const std::string& name : option->get_lnames())
      lines += fmt::format("--{}\t{}\n", name, option->get_description());
  }
  return lines;
}

// `words` end with the one that is being typed. Gives a line for each word that may stand there,
// with its help after a tab, and leaves it to the shell to match them. No lines mean a file's name.
inline std::string list_completions(const CLI::App& root, std::span<const std::string> words) {
  const bool wants_flag = !words.empty() && words.back().starts_with('-');
  const std::vector<const CLI::App*> commands = root.get_subcommands({});
  if (words.size() <= 1) {
    if (wants_flag) return list_flags(root);
    std::string lines;
    for (const CLI::App* command : commands)
      lines += fmt::format("{}\t{}\n", command->get_name(), command->get_description());
    return lines;
  }
  const auto command = std::ranges::find(commands, words.front(), &CLI::App::get_name);
  if (command == commands.end() || std::count(words.begin(), words.end() - 1, "--") != 0) return "";
  if (wants_flag) return list_flags(**command);
  const std::string& previous = words[words.size() - 2];
  const CLI::Option* option = (*command)->get_option_no_throw(previous);
  return option != nullptr && previous.starts_with('-') ? list_choices(*option) : "";
}

}  // namespace jetpeg::cli
