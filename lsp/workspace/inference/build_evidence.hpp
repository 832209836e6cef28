// All that the workspace's hosts say about how one kernel file is built.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/host/build_clues.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

/// How firmly the host's code ties something to the file, from the weakest.
enum class Tie {
  /// It is in code that may serve any file.
  Shared,
  /// It is in a host that names the file.
  Near,
  /// It reaches the call that builds all files, under no condition.
  Common,
  /// It reaches a call together with the file, under no condition.
  Sure,
};

struct HostMacro {
  /// With its parameters, if it has any.
  std::string name;
  Location at;
  Tie tie = Tie::Shared;
  /// Those that the host spells out, the most firmly tied first.
  std::vector<std::string> values;
  /// Whether the host may also pass a value that it computes, and some that this may be.
  bool isComputed = false;
  std::vector<std::string> guesses;
  ValueHint hint = ValueHint::None;
  /// The value that comes with the `tie` is computed.
  bool isFirstComputed = false;
  /// Which of the calls that take this file it reaches, counted from the most telling one.
  std::set<size_t> calls;

  bool operator==(const HostMacro&) const = default;
};

/// A file or a text that the host may join to the file. Its origin is in the host.
struct HostSource {
  Fragment fragment;
  Tie tie = Tie::Near;
  /// The host shows that it comes before the file.
  bool comesBefore = true;

  bool operator==(const HostSource&) const = default;
};

struct HostOption {
  /// It is "-cl-std=" alone if the host computes the version.
  DriverOption option;
  Tie tie = Tie::Shared;

  bool operator==(const HostOption&) const = default;
};

/// It leaves out the macros and options that the settings give.
struct BuildEvidence {
  /// Where hosts name the file, the nearest first.
  std::vector<Location> namedAt;
  /// By their bare names.
  std::map<std::string, HostMacro, std::less<>> macros;
  /// For each way in which the nearest host builds the file, the macros that it spells out.
  std::vector<std::vector<MacroOption>> calls;
  /// Macros of whose names the host computes the end.
  std::vector<HostMacro> patterns;
  /// Those that come before the file are first, in their order.
  std::vector<HostSource> sources;
  std::vector<HostOption> options;
  /// The ends of the folders behind `-I`, as far as they are spelled out.
  std::vector<std::string> includeFolders;
  /// If the file is a template, the macro that takes the place of each field.
  std::map<std::string, std::string> fields;
  /// The strings of one word in the hosts that name the file.
  std::vector<std::string> words;
  /// If it has no kernel, the files with kernels that the host puts behind it.
  std::vector<SourceId> followers;
  /// The files and the texts that a host puts behind it.
  std::set<SourceId> later;
  std::set<std::string> laterTexts;
  /// Which host may have more to say and could not be read, and why. Empty if all were.
  std::string unread;
  /// Of the texts of the hosts, since locations are compared without those.
  size_t hash = 0;

  /// Empty if no host gives a sign of passing the macro.
  std::optional<HostMacro> macro(std::string_view name) const;
  bool empty() const {
    return macros.empty() && patterns.empty() && sources.empty() && options.empty() &&
           includeFolders.empty() && later.empty() && laterTexts.empty() && unread.empty();
  }

  bool operator==(const BuildEvidence&) const = default;
};

using EvidencePtr = std::shared_ptr<const BuildEvidence>;

/// "MAX" for "MAX(a,b)".
inline std::string bareMacroName(std::string_view name) {
  return std::string(name.substr(0, name.find('(')));
}

}  // namespace oclsp
