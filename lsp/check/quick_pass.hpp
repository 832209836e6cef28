#pragma once

#include <optional>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

/// For an edit inside one function: what of the unit need not be compiled again, and what of the earlier
/// diagnostics still holds. A body cannot change the meaning of anything outside it.
class QuickPass {
 public:
  /// Empty unless the edit is known to stay within one body. `known` are the diagnostics of `before`.
  static std::optional<QuickPass> plan(const PreparedUnit& before, const std::vector<Diagnostic>& known,
                                       const PreparedUnit& after);

  /// Whether enough is left out to make it worth doing.
  bool savesWork() const;
  PreparedUnit abridge(const PreparedUnit& after) const;
  /// Keeps what a compile of the abridged unit says about the bodies that it kept. Returns false if it found
  /// an error elsewhere, which shows that abridging changed the program.
  bool confine(std::vector<Diagnostic>& found) const;
  /// Adds the earlier diagnostics of the rest, at their new places.
  void addUnaffected(std::vector<Diagnostic>& diagnostics) const;
  /// The earlier diagnostics of everything but the edited body, at their new places.
  const std::vector<Diagnostic>& outsideEdit() const { return outsideEdit_; }

 private:
  bool keeps(const Location& location) const;

  std::vector<Location> kept_;
  std::vector<Diagnostic> outsideEdit_;
  size_t bytesLeftOut_ = 0;
};

/// The function whose braces enclose a place in one of the unit's files, or null.
const FunctionShape* bodyAround(const PreparedUnit& unit, const Location& location);

}  // namespace oclsp
