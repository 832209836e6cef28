#pragma once

#include <set>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Prepares one unit for one device, and learns the device's macros where its includes depend on them.
class UnitPreparer {
 public:
  UnitPreparer(Builder builder, Unit unit) : builder_(std::move(builder)), unit_(std::move(unit)) {}

  /// Uses only what is known now, and does not wait.
  PreparedUnitPtr prepare() const;
  /// Whether building it could give a false error, because the index or the device has yet to answer.
  bool isProvisional(const PreparedUnit& prepared) const;
  /// Waits for those answers. The preparer must outlive the task.
  Task<PreparedUnitPtr> complete(PreparedUnitPtr prepared);

 private:
  Builder builder_;
  Unit unit_;
  MacroValues macros_;
  std::set<std::string> asked_;
};

/// Whether two preparations of one unit come from the same texts, so that a verdict on one holds for the
/// other.
bool sameInput(const PreparedUnit& left, const PreparedUnit& right);
/// Whether a driver gets the same from both, though the host code around their strings may differ.
bool sameCode(const PreparedUnit& left, const PreparedUnit& right);
/// Those two for all the units of a program.
bool sameInputs(const std::vector<PreparedUnitPtr>& left, const std::vector<PreparedUnitPtr>& right);
bool sameCodes(const std::vector<PreparedUnitPtr>& left, const std::vector<PreparedUnitPtr>& right);
/// Whether they take the same files, and their includes lead to the same places.
bool sameFiles(const PreparedUnit& left, const PreparedUnit& right);

}  // namespace oclsp
