#pragma once

#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "base/strings.hpp"
#include "lsp/check/unit_edit.hpp"
#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

/// A compile of all declarations, with only the bodies that the user is working on.
///
/// It rests on two facts. A body cannot change the meaning of anything outside it, and an edit cannot change
/// the meaning of the text before it. So the pass says just what the whole compile would, up to its horizon:
/// the first body that it leaves out and that the edit may have reached. Errors beyond that are not shown,
/// since the whole compile may give up before it comes to them.
class QuickPass {
 public:
  /// `known` are all diagnostics of `before`. Both of these give nothing if the pass would save too little,
  /// or could mislead.
  static std::optional<QuickPass> afterEdit(const PreparedUnit& before, const std::vector<Diagnostic>& known,
                                            const PreparedUnitPtr& after);
  /// For a unit of which nothing is known. It keeps the bodies of the open documents, and serves only to find
  /// errors in those.
  static std::optional<QuickPass> onOpening(const PreparedUnitPtr& unit, std::vector<SourceId> open);

  /// Whether what it leaves out is known to be as it was.
  bool isComplete() const { return horizon_ == npos && open_.empty(); }
  /// Whether the text is expected to end inside a bracket or a conditional.
  bool endsUnclosed() const { return endsUnclosed_; }
  PreparedUnit abridge() const;
  /// Keeps what can be trusted of what a compile of the abridged unit found. Returns false if that is no
  /// verdict: abridging has changed the program, or the errors are not the ones to show.
  bool confine(std::vector<Diagnostic>& found) const;
  /// Adds the earlier diagnostics of the rest, at their new places.
  void addUnaffected(std::vector<Diagnostic>& diagnostics) const;

 private:
  explicit QuickPass(const PreparedUnitPtr& unit);

  void keepBodiesOf(const Diagnostic& diagnostic);
  void keepBodiesAfterEdit();
  size_t bytesLeftOut() const;
  bool leavesOut(const Location& place) const;
  bool isBeyondHorizon(const Location& place) const;
  /// Whether the compile's warnings about this place take that of the earlier ones.
  bool renewsWarningsAt(const Location& place) const;
  bool isFirstErrorOfItsName(const Diagnostic& error) const;
  bool isExpected(const Diagnostic& error) const;

  PreparedUnitPtr unit_;
  ReadingOrder order_;
  std::unordered_set<const FunctionShape*> leftOut_;
  /// Positions in `order_`. There is no start for an edit that stays within one body.
  size_t start_ = npos;
  size_t horizon_ = npos;
  bool endsUnclosed_ = false;
  /// The earlier diagnostics that the edit has left, at their new places.
  std::vector<Diagnostic> known_;
  /// Empty unless the pass is for opening.
  std::vector<SourceId> open_;
};

/// Whether later quick passes can go by these diagnostics, which are all that the unit has.
bool canStartQuickPass(const PreparedUnit& unit, std::span<const Diagnostic> diagnostics);

/// Those of `known` that are sure to hold for `after` too, at their new places. There are none unless the
/// edit stays within one body.
std::vector<Diagnostic> unaffectedByEdit(const PreparedUnit& before, const std::vector<Diagnostic>& known,
                                         const PreparedUnit& after);

}  // namespace oclsp
