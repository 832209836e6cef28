#pragma once

#include <string>
#include <vector>

#include "lsp/check/verdict.hpp"

namespace oclsp {

/// What the latest link found, carried along as the text changes until an edit may have made it untrue.
class LinkFindings {
 public:
  LinkFindings(std::vector<PreparedUnitPtr> units, Verdict link);

  /// Whether linking `units` would only say the same again.
  bool isFinalFor(const std::vector<PreparedUnitPtr>& units) const;
  bool hasDiagnostics() const { return !found_.empty(); }
  /// Placed in `units`, which are the program as it is now.
  const std::vector<Diagnostic>& diagnostics(const std::vector<PreparedUnitPtr>& units);
  /// Raw bytes. Empty unless the link was of the same texts as `units`.
  std::string logOf(const std::vector<PreparedUnitPtr>& units) const;

 private:
  std::vector<PreparedUnitPtr> linked_;
  std::string log_;
  std::vector<Diagnostic> found_;
  /// What still holds of `found_`, in the texts of `placedIn_`.
  std::vector<Diagnostic> diagnostics_;
  std::vector<PreparedUnitPtr> placedIn_;
};

}  // namespace oclsp
