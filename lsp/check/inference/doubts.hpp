// Tells the user's own mistakes from the errors that may come from how oclsp has built the file.
#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/check/coverage/assumptions.hpp"
#include "lsp/check/inference/switches.hpp"

namespace oclsp {

enum class DoubtKind {
  /// The host passes a macro of this name.
  Lacks,
  /// A file or a text that the host joins declares the name.
  Join,
  /// Several of those declare it, and the host shows no order.
  Choice,
  /// Other values of the host's macros would compile other lines.
  Switch,
  /// It may rest on the value of this macro.
  Value,
  /// It may rest on a source that oclsp has put before the file.
  Clash,
  /// The host may pass another `-cl-std`.
  Version,
  /// It may follow from a name that is lacking.
  Follows,
};

struct Doubt {
  DoubtKind kind = DoubtKind::Follows;
  std::string name;
  std::vector<Switching> switchings;
  /// The source to join or to leave out. For a version it has only an origin, where the host passes that.
  Fragment source;
  /// The file of the error.
  SourceId in;
};

/// Whether the error is about an extension, a feature or a vendor's assembly.
bool needsWhatDeviceLacks(const Diagnostic& error);

/// For the diagnostics of one compile and its link. It reads the unit only as far as they make it.
class DoubtFinder {
 public:
  /// `unit` is prepared from `build`, and `doubtful` are the macros whose values may be wrong. All must
  /// outlive it.
  DoubtFinder(const Builder& builder, const PreparedUnit& unit, const InferredBuild& build,
              std::vector<std::string> doubtful);

  /// For each, what else may have caused it, or nothing if it stands.
  std::vector<std::optional<Doubt>> doubtsAbout(std::span<const Diagnostic> diagnostics);

  /// How the host's macros could keep the place of the error from being compiled.
  std::optional<Doubt> aboutBranch(const Diagnostic& error);

  const MacroUses& uses();
  Switches& switches();

 private:
  /// A diagnostic's place in the unit's sources.
  struct UnitPlace {
    const SourceFile* file = nullptr;
    size_t source = 0;
    size_t offset = 0;
  };
  /// The macros by which a statement can be affected.
  enum class Taint { Numbers, Others, Lacking };

  ValueHint hintOf(const std::string& name);
  bool isSlipInPattern(const std::string& name);
  UnitPlace placeOf(const Location& location) const;
  std::optional<Doubt> rootOf(const Diagnostic& error);
  std::optional<Doubt> aboutName(const Diagnostic& error, const std::string& name);
  std::optional<Doubt> aboutWordBeside(const UnitPlace& at);
  bool isDefinedLater(const std::string& name) const;
  std::optional<Doubt> aboutPastedName(const std::string& name);
  std::optional<Doubt> aboutDirective(const Diagnostic& error, const UnitPlace& at);
  std::optional<Doubt> aboutValue(const Diagnostic& error);
  std::string aboutWhole(const Diagnostic& error, const UnitPlace& at);
  std::optional<Doubt> aboutClash(const Diagnostic& error) const;
  std::vector<Fragment> declarersOf(const std::string& name) const;
  /// Whether the name is no token of the unit, so that macros must have made it.
  bool isUnwritten(std::string_view name) const;
  bool follows(const Diagnostic& error);
  /// Where the unit seems to declare the name, in any scope and any branch.
  std::vector<UnitPlace> declarationsOf(const std::string& name) const;
  const Assumptions& taintIn(const SourceFile& file, Taint taint);
  /// The macro that affects the statement of the diagnostic, or of a macro that it was expanded from.
  std::string affecting(const Diagnostic& diagnostic, Taint taint);

  const Builder& builder_;
  const PreparedUnit& unit_;
  const InferredBuild& build_;
  const BuildEvidence& evidence_;
  std::map<Taint, std::vector<std::string>> macros_;
  std::map<Taint, std::list<Assumptions>> taints_;
  std::map<std::string, std::optional<Doubt>> names_;
  std::optional<MacroUses> uses_;
  std::optional<Switches> switches_;
};

}  // namespace oclsp
