// Finds the values of the host's macros that turn a branch of `#if` on or off.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "driver/device/device.hpp"
#include "lsp/check/coverage/guards.hpp"
#include "lsp/check/inference/macro_uses.hpp"
#include "lsp/preprocess/macro_table.hpp"
#include "lsp/workspace/inference/inferred_build.hpp"

namespace oclsp {

/// Macros to set together. One with no value is to be left out.
using Switching = std::vector<MacroOption>;

/// It reads the conditions itself, so only a compile can confirm what it proposes.
class Switches {
 public:
  /// `unit` is prepared from `build`. All must outlive it.
  Switches(const PreparedUnit& unit, const InferredBuild& build, const MacroUses& uses, const Device& device);

  /// All that must hold for an offset in the code of the unit's source number `source` to be compiled.
  SkipReason guardsAt(size_t source, size_t offset);
  /// A few ways to make all the guards hold, the smallest first. None if they seem to hold already.
  std::vector<Switching> toReach(const std::vector<Guard>& guards) { return solve(guards, true, 0); }
  /// The same to make one of them fail.
  std::vector<Switching> toSkip(const std::vector<Guard>& guards) { return solve(guards, false, 0); }

 private:
  /// One other value for a macro of a condition, and what the host must pass for it.
  struct Alternative {
    MacroOption macro;
    Switching cause;
  };
  using Alternatives = std::vector<Alternative>;

  struct UnitDefinition {
    size_t source = 0;
    const Directive* directive = nullptr;
  };

  std::vector<Switching> solve(const std::vector<Guard>& guards, bool wanted, int depth);
  void addAlternatives(const std::string& name, int depth, std::map<std::string, Alternatives>& all);
  bool holds(const std::vector<std::string>& conditions);
  void assign(const MacroOption& macro);

  const PreparedUnit& unit_;
  const InferredBuild& build_;
  const MacroUses& uses_;
  const Device& device_;
  UnitGuards guards_;
  /// The table keeps views of these.
  std::set<std::string> names_;
  MacroTable table_{nullptr};
  std::multimap<std::string_view, UnitDefinition> definitions_;
  size_t trialsLeft_;
};

}  // namespace oclsp
