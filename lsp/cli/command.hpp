// A subcommand of `oclsp`. Each lives in a file of its own, as a `const Registered<Command>`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/registry.hpp"

namespace CLI {
class App;
}

namespace oclsp {

namespace exit_status {
constexpr int clean = 0;
constexpr int sourceErrors = 1;
constexpr int couldNotCheck = 2;
}  // namespace exit_status

/// Declares a command's arguments. It hides CLI11, which is slow to compile. `name` is "--flag" or "-f" for
/// an option, and a bare word for a positional argument; `value` names the option's value in the help.
class Arguments {
 public:
  explicit Arguments(CLI::App& command) : command_(command) {}

  void flag(const char* name, bool& target, const char* help);
  void required(const char* name, const char* value, std::string& target, const char* help);
  void optional(const char* name, const char* value, std::string& target, const char* help);
  void positive(const char* name, const char* value, std::optional<double>& target, const char* help);
  void positive(const char* name, const char* value, std::optional<unsigned>& target, const char* help);
  /// An option takes one value each time that it is given. A positional argument takes all that are left.
  void repeated(const char* name, const char* value, std::vector<std::string>& target, const char* help);
  void choice(const char* name, const std::vector<std::string>& choices, std::string& target,
              const char* help);
  /// Text for the end of the help.
  void examples(const char* text);

 private:
  CLI::App& command_;
};

struct Command {
  const char* name;
  const char* summary;
  /// Declares the arguments, and returns what to run once they are parsed, which gives the exit status.
  std::function<int()> (*declare)(Arguments& arguments);
};

}  // namespace oclsp
