#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <map>
#include <sstream>
#include <string>
#include <string_view>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "base/console.hpp"
#include "base/installation.hpp"
#include "base/strings.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/server/serve.hpp"

namespace oclsp {
namespace {

constexpr const char* examples =
    R"(With no command, oclsp serves the Language Server Protocol on standard input and output.

Examples:
  oclsp check kernels/              Build every kernel in a folder
  oclsp check --device all blur.cl  Build one file on every device
  oclsp record -- ./my-app          Learn how a host program builds its kernels
  oclsp doctor                      Find out why no device is found

Exit status: 0 no errors, 1 errors in the source, 2 could not check.)";

CLI::Validator aboveZero() {
  return {[](const std::string& given) {
            return std::strtod(given.c_str(), nullptr) > 0 ? ""
                                                           : "expected a number above 0, not '" + given + "'";
          },
          ""};
}

int run(int argc, char** argv) {
  CLI::App app("Checks OpenCL C on your real device, in the editor and on the command line.", "oclsp");
  app.footer(examples);
  app.set_version_flag("--version", fmt::format("oclsp {}", version()));
  app.add_flag("--stdio")->description("Serve on standard input and output (the default)");
  // vscode-languageclient passes this, and `initialize` gives the same number again.
  app.add_option("--clientProcessId")->group("");
  app.require_subcommand(0, 1);

  auto& commands = Registered<Command>::all();
  std::ranges::sort(commands, {}, [](const Command& command) { return std::string_view(command.name); });
  std::map<const CLI::App*, std::function<int()>> actions;
  for (const Command& command : commands) {
    CLI::App* declared = app.add_subcommand(command.name, command.summary);
    declared->footer("");
    Arguments arguments(*declared);
    actions[declared] = command.declare(arguments);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream help;
    std::ostringstream complaint;
    const int status = app.exit(error, help, complaint);
    print(Stream::Error, printable(complaint.str()));
    print(Stream::Output, help.str());
    return status == 0 ? exit_status::clean : exit_status::couldNotCheck;
  }
  const auto chosen = app.get_subcommands();
  return chosen.empty() ? serve() : actions.at(chosen.front())();
}

}  // namespace

void Arguments::flag(const char* name, bool& target, const char* help) {
  command_.add_flag(name, target, help);
}

void Arguments::required(const char* name, const char* value, std::string& target, const char* help) {
  command_.add_option(name, target, help)->type_name(value)->required();
}

void Arguments::optional(const char* name, const char* value, std::string& target, const char* help) {
  command_.add_option(name, target, help)->type_name(value);
}

void Arguments::positive(const char* name, const char* value, std::optional<double>& target,
                         const char* help) {
  command_.add_option(name, target, help)->type_name(value)->check(aboveZero());
}

void Arguments::positive(const char* name, const char* value, std::optional<unsigned>& target,
                         const char* help) {
  command_.add_option(name, target, help)->type_name(value)->check(aboveZero());
}

void Arguments::repeated(const char* name, const char* value, std::vector<std::string>& target,
                         const char* help) {
  // Bound directly, CLI11 would read "[a,b]" as a list, which is wrong for paths and macros.
  const bool positional = name[0] != '-';
  CLI::Option* option = command_.add_option(name)->description(help)->type_name(value)->take_all();
  option->expected(1, positional ? -1 : 1)->allow_extra_args(positional);
  option->each([&target](const std::string& given) { target.push_back(given); });
}

void Arguments::choice(const char* name, const std::vector<std::string>& choices, std::string& target,
                       const char* help) {
  command_.add_option(name, target, help)
      ->type_name(join(choices, "|"))
      ->check(CLI::IsMember(choices).description(""));
}

void Arguments::examples(const char* text) {
  command_.footer(text);
}

}  // namespace oclsp

int main(int argc, char** argv) {
  // A closed pipe is an error to handle, and no reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return oclsp::run(argc, argv);
  } catch (const std::exception& error) {
    oclsp::complain(error.what());
    return oclsp::exit_status::couldNotCheck;
  }
}
