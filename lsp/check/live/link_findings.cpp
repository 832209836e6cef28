#include "lsp/check/live/link_findings.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "lsp/check/rebase.hpp"
#include "lsp/check/unit_preparer.hpp"
#include "lsp/preprocess/name_reach.hpp"

namespace oclsp {
namespace {

using Units = std::vector<PreparedUnitPtr>;

bool sameSpellings(TokenRange left, TokenRange right) {
  return std::ranges::equal(left, right, [](const Token& a, const Token& b) { return a.is(b.spelling); });
}

bool sameDirectives(const TokenBuffer& left, const TokenBuffer& right) {
  return std::ranges::equal(left.directives(), right.directives(),
                            [&](const Directive& a, const Directive& b) {
                              return sameSpellings(left.wordsOf(a), right.wordsOf(b));
                            });
}

/// What decides whether a function is undefined, or defined twice.
struct DefinitionCount {
  size_t definitions = 0;
  size_t exported = 0;

  bool operator==(const DefinitionCount&) const = default;
};

DefinitionCount countDefinitions(const std::string& function, const Units& units) {
  DefinitionCount count;
  for (const PreparedUnitPtr& unit : units) {
    for (const FunctionSite& site : unit->functions(function)) {
      count.definitions += site.isDefinition && site.live ? 1 : 0;
      count.exported += site.isDefinition && site.live && !site.isLocal ? 1 : 0;
    }
  }
  return count;
}

/// The step from one text of a program to the next.
class ProgramEdit {
 public:
  ProgramEdit(const Units& before, const Units& after) : before_(before), after_(after) {
    for (size_t index = 0; index < after.size(); ++index) {
      reachesEverywhere_ = reachesEverywhere_ || !sameFiles(*before[index], *after[index]);
      for (const SourcePtr& now : after[index]->map.sources) {
        const SourceFile* old = now->id().empty() ? nullptr : before[index]->fileAt(now->id());
        if (old != nullptr && !sameText(old->text(), now->text())) add(*old, *now);
      }
    }
  }

  std::optional<Diagnostic> carry(const Diagnostic& diagnostic) const {
    if (outdates(diagnostic)) return std::nullopt;
    return edits_.rebase(diagnostic);
  }

 private:
  void add(const SourceFile& old, const SourceFile& now) {
    edits_.add(now.id(), *old.text(), now.text());
    if (sameSpellings(old.tokens().all(), now.tokens().all())) return;
    changesDirectives_ = changesDirectives_ || !sameDirectives(old.tokens(), now.tokens());
    const FunctionShape* body = old.outline().bodyAround(changeBetween(old.code(), now.code()).replaced);
    if (body == nullptr) {
      reachesEverywhere_ = true;
    } else {
      editedFunctions_.push_back(old.locate(body->extent));
    }
  }

  bool outdates(const Diagnostic& diagnostic) const {
    if (!reachesEverywhere_ && editedFunctions_.empty()) return false;
    const Location& place = diagnostic.location;
    if (std::ranges::none_of(after_, [&](const PreparedUnitPtr& unit) { return unit->fileAt(place.source); }))
      return diagnostic.kind != DiagnosticKind::Settings;
    if (diagnostic.kind == DiagnosticKind::Link && !diagnostic.symbol.empty()) {
      const DefinitionCount count = countDefinitions(diagnostic.symbol, before_);
      if (count.definitions != 1) {
        if (changesDirectives_ || count != countDefinitions(diagnostic.symbol, after_)) return true;
        if (count.definitions > 0) return false;
        if (!used_)
          used_.emplace(after_, [](const SourceFile&, const FunctionShape& each) { return each.isLocal; });
        return !used_->contains(diagnostic.symbol);
      }
    }
    return reachesEverywhere_ || !diagnostic.placed ||
           std::ranges::any_of(editedFunctions_, [&](const Location& function) {
             return function.source == place.source && function.span.contains(place.span.begin);
           });
  }

  const Units& before_;
  const Units& after_;
  FileEdits edits_;
  /// Those whose tokens have changed, in the text before.
  std::vector<Location> editedFunctions_;
  bool reachesEverywhere_ = false;
  /// Any call or definition may then have come or gone.
  bool changesDirectives_ = false;
  /// What exported code uses in the text after, once it is needed.
  mutable std::optional<NameReach> used_;
};

}  // namespace

LinkFindings::LinkFindings(Units units, Verdict link)
    : linked_(std::move(units)),
      log_(std::move(link.log)),
      found_(link.diagnostics),
      diagnostics_(std::move(link.diagnostics)),
      placedIn_(linked_) {}

bool LinkFindings::isFinalFor(const Units& units) const {
  // A failure may depend on more than the units: on a sibling file, or on a device that was out of reach.
  return found_.empty() && sameCodes(linked_, units);
}

const std::vector<Diagnostic>& LinkFindings::diagnostics(const Units& units) {
  if (placedIn_ != units && sameInputs(linked_, units)) {
    diagnostics_ = found_;
    placedIn_ = units;
  }
  if (!diagnostics_.empty() && placedIn_ != units) {
    const ProgramEdit edit(placedIn_, units);
    std::vector<Diagnostic> kept;
    for (const Diagnostic& diagnostic : diagnostics_) {
      if (auto moved = edit.carry(diagnostic)) kept.push_back(std::move(*moved));
    }
    diagnostics_ = std::move(kept);
    placedIn_ = units;
  }
  return diagnostics_;
}

std::string LinkFindings::logOf(const Units& units) const {
  return sameCodes(linked_, units) ? log_ : "";
}

}  // namespace oclsp
