// The subcommands of `oclsp`. To add one, declare its function here and list it in main.cpp.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "base/os/process.hpp"
#include "base/strings.hpp"
#include "driver/cache/caching_compiler.hpp"
#include "lsp/workspace/settings/settings.hpp"

namespace oclsp {

namespace exit_status {
constexpr int clean = 0;
constexpr int sourceErrors = 1;
constexpr int couldNotCheck = 2;
}  // namespace exit_status

/// An option that takes one value each time that it is given, or a positional argument that takes all that
/// are left.
inline void addRepeated(CLI::App& command, const char* name, const char* value,
                        std::vector<std::string>& target, const char* help) {
  // Bound directly, CLI11 would read "[a,b]" as a list, which is wrong for paths and macros.
  const bool positional = name[0] != '-';
  CLI::Option* option = command.add_option(name)->description(help)->type_name(value)->take_all();
  option->expected(1, positional ? -1 : 1)->allow_extra_args(positional);
  option->each([&target](const std::string& given) { target.push_back(given); });
}

inline void addFormat(CLI::App& command, const std::vector<std::string>& choices, std::string& target,
                      const char* help) {
  command.add_option("--format", target, help)
      ->type_name(join(choices, "|"))
      ->check(CLI::IsMember(choices).description(""));
}

inline void addNoCache(CLI::App& command) {
  command.add_flag_callback(
      "--no-cache", [] { setEnvironmentVariable(noCacheVariable, "1"); },
      "Build everything afresh, and keep no verdict");
}

/// The flags that add to the settings of a build.
inline void addBuildFlags(CLI::App& command, CommandLineSettings& settings) {
  addRepeated(command, "-I", "DIR", settings.includeDirs, "Look for includes in this folder too");
  addRepeated(command, "-D", "NAME[=VALUE]", settings.defines, "Define a macro");
  command.add_option("--options", settings.options, "Build options, as the host passes them")
      ->type_name("TEXT");
}

/// Runs a command once its arguments are parsed, and returns the exit status.
using CommandAction = std::function<int()>;

/// Each declares the arguments of one command, and is defined in the file of that command.
CommandAction declareCheck(CLI::App& command);
CommandAction declareCode(CLI::App& command);
CommandAction declareDevices(CLI::App& command);
CommandAction declareDiagnose(CLI::App& command);
CommandAction declareDoctor(CLI::App& command);
CommandAction declareExplain(CLI::App& command);
CommandAction declareInit(CLI::App& command);
CommandAction declareRecord(CLI::App& command);

}  // namespace oclsp
