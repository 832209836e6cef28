// One way to build a kernel file, as oclsp has worked it out from the host's code.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lsp/workspace/inference/build_evidence.hpp"

namespace oclsp {

struct InferredMacro {
  MacroOption macro;
  /// Where the host gives it.
  Location at;
  /// oclsp chose the value.
  bool isAssumed = false;

  bool operator==(const InferredMacro&) const = default;
};

struct InferredBuild {
  /// Never null.
  EvidencePtr evidence = std::make_shared<const BuildEvidence>();
  std::string variant;
  /// What comes before the file.
  std::vector<Fragment> leading;
  std::vector<InferredMacro> macros;
  std::vector<DriverOption> options;
  std::vector<Path> includeDirs;
  /// For a file with no kernel, one that the host joins it to, and through which it is checked.
  SourceId user;

  /// Whether it changes nothing.
  bool empty() const {
    return leading.empty() && macros.empty() && options.empty() && includeDirs.empty() &&
           evidence->fields.empty();
  }
  /// By its bare name. Null if the build does not define it.
  const InferredMacro* find(std::string_view name) const;
  /// Defines a macro that the evidence has, or with no value takes it out.
  void set(const MacroOption& macro);
  /// Takes the place of an option that sets the same.
  void set(const DriverOption& option);
  std::vector<std::string> assumedMacros() const;
  /// The host's lines that it rests on, each once.
  std::vector<Location> reasons() const;
  void addOptionsTo(Unit& unit) const;

  bool operator==(const InferredBuild&) const = default;
};

using InferredBuildPtr = std::shared_ptr<const InferredBuild>;

}  // namespace oclsp
