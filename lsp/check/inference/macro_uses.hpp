// How a unit uses the macros that its host may pass, and which values would suit each.
#pragma once

#include <map>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "lsp/host/needs.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/workspace/inference/build_evidence.hpp"

namespace oclsp {

/// It goes by tokens, in all branches of `#if`.
class MacroUses {
 public:
  /// Both must outlive it.
  MacroUses(const PreparedUnit& unit, const BuildEvidence& evidence);

  /// Whether the unit has any such macro at all.
  bool empty() const { return uses_.empty(); }
  auto names() const { return std::views::keys(uses_); }
  bool has(std::string_view name) const { return uses_.contains(name); }
  /// Whether the unit does without it, because it defines it itself or declares something of that name.
  bool hasOwn(std::string_view name) const;

  /// Whether its value may become a name or a part of one: it is called, or given to another macro.
  bool mayBePasted(std::string_view name) const { return has(name) && uses_.find(name)->second.isPassedOn; }
  /// What most of its uses need.
  Need needFor(std::string_view name) const;
  /// What the host and the uses together say about a value that the host computes.
  ValueHint hintFor(const HostMacro& macro) const;
  /// The likeliest first: the host's own, then those that the unit tests for, then some of the kind that its
  /// uses need. A value for a function may give the macro parameters.
  std::vector<MacroOption> valuesFor(const HostMacro& macro) const;

 private:
  struct UsesOfMacro {
    std::map<Need, size_t> needs;
    /// What conditions compare it with.
    std::vector<std::string> compared;
    /// Further values that change what a condition gives.
    std::vector<std::string> bounds;
    /// A condition needs its value, or asks only whether it is defined.
    bool isTested = false;
    bool isAskedAbout = false;
    bool isDefined = false;
    /// It tells cases apart, and so must differ from other macros.
    bool isLabel = false;
    /// It stands where only an integer can, or only the name of a header.
    bool isInteger = false;
    bool isIncluded = false;
    bool isPassedOn = false;
    bool isIndexed = false;
    /// Set if it is called.
    std::optional<size_t> arguments;
  };

  void note(const TokenRef& token, const TokenBuffer& tokens, UsesOfMacro& uses);
  std::vector<std::string> guessesFor(const HostMacro& macro, const UsesOfMacro& uses) const;
  std::vector<std::string> functionsFor() const;
  std::vector<std::string> typesFor(std::string_view name) const;

  const PreparedUnit& unit_;
  const BuildEvidence& evidence_;
  std::map<std::string, UsesOfMacro, std::less<>> uses_;
};

}  // namespace oclsp
