#include "lsp/check/live/unit_lints.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "lsp/check/rebase.hpp"
#include "lsp/check/unit_preparer.hpp"

namespace oclsp {

void UnitLints::compiled(const PreparedUnitPtr& prepared) {
  if (!builder_.lints() || (wanted_ && sameInput(*wanted_, *prepared))) return;
  wanted_ = prepared;
  running_.reset();
  const auto found = [this](std::vector<Diagnostic> lints) {
    running_.reset();
    hasRun_ = true;
    const auto looksSame = [](const Diagnostic& left, const Diagnostic& right) {
      const auto partsOf = [](const Note& note) { return std::tie(note.location, note.message); };
      return left.location == right.location && left.message == right.message &&
             std::ranges::equal(left.notes, right.notes, {}, partsOf, partsOf);
    };
    const bool differs = !std::ranges::equal(diagnosticsIn(*wanted_), lints, looksSame);
    found_ = std::move(lints);
    changed_(differs);
  };
  timer_.start(hasRun_ ? pause_ : Milliseconds(0), [this, found] {
    running_ =
        builder_.linter->lint(builder_, wanted_->unit).start(*builder_.loop, found, [](const std::string&) {
          return std::vector<Diagnostic>();
        });
  });
}

void UnitLints::edited() {
  wanted_.reset();
  hasRun_ = true;
  running_.reset();
  timer_.cancel();
}

const std::vector<Diagnostic>& UnitLints::diagnosticsIn(const PreparedUnit& prepared) {
  std::map<SourceId, FileEdit> edits;
  std::erase_if(found_, [&](const Diagnostic& lint) { return !prepared.textOf(lint.location.source); });
  const auto noteEdit = [&](const Location& at) {
    const TextPtr now = prepared.textOf(at.source);
    if (now && now != at.text) edits.try_emplace(at.source, at.source, *at.text, now);
  };
  for (const Diagnostic& lint : found_) {
    noteEdit(lint.location);
    for (const Note& note : lint.notes) {
      if (note.location) noteEdit(*note.location);
    }
  }
  for (const auto& [source, edit] : edits) {
    for (Diagnostic& lint : std::exchange(found_, {})) {
      if (std::optional<Diagnostic> moved = edit.rebase(std::move(lint))) found_.push_back(std::move(*moved));
    }
  }
  return found_;
}

}  // namespace oclsp
