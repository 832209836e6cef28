// From the stack of a call to the lines of the user's host code.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/record/calls.hpp"
#include "lsp/syntax/location.hpp"

namespace oclsp {

/// Whether it belongs to the system, to an installed package or to a binding of OpenCL.
bool isLibraryFile(const Path& path);

/// How to install addr2line, without a full stop.
std::string addr2lineAdvice();

class HostLines {
 public:
  /// Reads the debug information for all of these at once, which is far quicker than for each in turn.
  void prepare(std::span<const CallSite* const> sites);
  /// The user's own lines, innermost first. Those of bindings and installed packages are left out. The first
  /// covers the name `call` if it has it.
  std::vector<Location> of(const CallSite& site, std::string_view call);
  /// What the user can do to get a line for a call that has none.
  std::string advice() const;

 private:
  struct SourceLine {
    std::string file;
    size_t line = 0;
    std::string function;
  };

  void lookUp(const std::string& module, const std::vector<uint64_t>& addresses);
  std::optional<Location> locate(const SourceLine& line, const Path& folder);

  /// By module and address. There are several where functions were inlined.
  std::map<std::pair<std::string, uint64_t>, std::vector<SourceLine>> lines_;
  std::map<Path, TextPtr> texts_;
  bool lacksTool_ = false;
};

}  // namespace oclsp
