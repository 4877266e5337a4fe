#include <exception>

#include "arguments.h"
#include "commands.h"
#include "terminal.h"

int main(int argc, char** argv) {
  namespace cli = jetpeg::cli;
  try {
    const int status = cli::parse_arguments({argv + 1, argv + argc})();
    cli::flush_stdout();
    return status;
  } catch (const cli::UsageError& error) {
    cli::report(error.what());
    return cli::kExitUsage;
  } catch (const std::exception& error) {
    cli::report(cli::cause_of(error));
    return cli::kExitFailed;
  }
}
