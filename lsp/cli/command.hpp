// A subcommand of `oclsp`. Each lives in a file of its own, as a `const Registered<Command>`.
#pragma once

#include <functional>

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

struct Command {
  const char* name;
  const char* summary;
  /// Declares the flags and examples, and returns what to run once they are parsed, which gives the exit
  /// status.
  std::function<int()> (*declare)(CLI::App& command);
};

}  // namespace oclsp
