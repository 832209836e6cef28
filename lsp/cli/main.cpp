#include <algorithm>
#include <exception>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/os/console.hpp"
#include "base/os/installation.hpp"
#include "base/os/process.hpp"
#include "base/strings.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/server/serve.hpp"

namespace oclsp {
namespace {

struct Subcommand {
  const char* name;
  const char* summary;
  CommandAction (*declare)(CLI::App& command);
};

/// In the order of the help.
constexpr Subcommand subcommands[] = {
    {"check", "Build files or folders on a device, and report the problems", declareCheck},
    {"code", "Show the code that a GPU's compiler generates for a kernel", declareCode},
    {"devices", "List the devices of this machine and of your remotes", declareDevices},
    {"diagnose", "Run a host program and explain what goes wrong", declareDiagnose},
    {"doctor", "Test the loader, drivers, devices and settings", declareDoctor},
    {"explain", "Turn a build log into diagnostics, or say what a status means", declareExplain},
    {"init", "Write how the host builds its kernels, as read from its code, to oclsp.json", declareInit},
    {"record", "Run a host program and note how it builds its kernels", declareRecord}};

constexpr const char* examples =
    R"(With no command, oclsp serves the Language Server Protocol on standard input and output.

Examples:
  oclsp check kernels/              Build every kernel in a folder
  oclsp check --device all blur.cl  Build one file on every device
  oclsp devices --offline           List the GPUs that need not be here
  oclsp record -- ./my-app          Learn how a host program builds its kernels
  oclsp diagnose -- ./my-app        Find out why its OpenCL calls fail
  oclsp doctor                      Find out why no device is found

Exit status: 0 no errors, 1 errors in the source, 2 could not check.)";

/// CLI11 reads `--options=` as `--options`, and would take the next argument for its value.
void spellOutEmptyValues(std::vector<std::string>& arguments) {
  for (auto each = arguments.begin(); each != arguments.end() && *each != "--"; ++each) {
    if (!each->starts_with("--") || each->find('=') + 1 != each->size()) continue;
    each->pop_back();
    each = arguments.emplace(each + 1);
  }
}

int run(int argc, char** argv) {
  CLI::App app("Checks OpenCL C on your real device, in the editor and on the command line.", "oclsp");
  app.footer(examples);
  app.set_version_flag("--version", fmt::format("oclsp {}", version()));
  app.add_flag("--stdio")->description("Serve on standard input and output (the default)");
  addNoCache(app);
  // vscode-languageclient passes this, and `initialize` gives the same number again.
  app.add_option("--clientProcessId")->group("");
  app.require_subcommand(0, 1);

  std::map<const CLI::App*, CommandAction> actions;
  std::vector<std::string> names;
  for (const Subcommand& command : subcommands) {
    names.emplace_back(command.name);
    CLI::App* declared = app.add_subcommand(command.name, command.summary);
    declared->footer("");
    actions[declared] = command.declare(*declared);
  }

  try {
    // CLI11 takes them from the back, and without the program's name.
    std::vector<std::string> arguments = programArguments(argc, argv);
    spellOutEmptyValues(arguments);
    std::ranges::reverse(arguments);
    if (!arguments.empty()) arguments.pop_back();
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    std::ostringstream complaint;
    const int status = app.exit(error, help, complaint);
    print(Stream::Error, printable(complaint.str()));
    if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && app.get_subcommands().empty()) {
      print(Stream::Error, fmt::format("The commands are: {}. To check a file, run `oclsp check FILE`.\n",
                                       join(names, ", ")));
    }
    print(Stream::Output, help.str());
    return status == 0 ? exit_status::clean : exit_status::couldNotCheck;
  }
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? serve() : actions.at(chosen.front())();
}

}  // namespace

}  // namespace oclsp

int main(int argc, char** argv) {
  oclsp::ignoreBrokenPipes();
  oclsp::mergeFreedMemoryAtOnce();
  try {
    return oclsp::run(argc, argv);
  } catch (const std::exception& error) {
    oclsp::complain(error.what());
    return oclsp::exit_status::couldNotCheck;
  }
}
