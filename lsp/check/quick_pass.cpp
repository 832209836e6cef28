#include "lsp/check/quick_pass.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "lsp/check/coverage/unknown_host_text.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/preprocess/include_graph.hpp"

namespace oclsp {
namespace {

/// Compilers give up after about twenty errors, and leaving bodies out would change where.
constexpr long mostErrors = 12;
constexpr size_t fewestBytesWorthLeavingOut = 1024;
/// A front end reads this much in about half the time that it takes to start.
constexpr size_t bytesKeptAfterEdit = 16 * 1024;
/// A pass on opening is wasted on a file with no error, so it has to save more than it costs.
constexpr size_t fewestBytesLeftOutOnOpening = 128 * 1024;
/// Each is sought in all sources at every keystroke. With more of them, no body is left out.
constexpr size_t mostFarReachingMacros = 32;

using Bodies = std::unordered_set<const FunctionShape*>;

/// The function whose head or body holds the place, or null.
const FunctionShape* functionAt(const PreparedUnit& unit, const Location& place) {
  const SourceFile* file = unit.fileAt(place.source);
  if (file == nullptr) return nullptr;
  const size_t offset = file->codeOffset(place.span.begin);
  const std::vector<FunctionShape>& functions = file->outline().functions;
  const auto found =
      std::ranges::upper_bound(functions, offset, {}, [](const auto& f) { return f.extent.end; });
  return found != functions.end() && found->extent.contains(offset) ? &*found : nullptr;
}

/// The files that are included inside a body. What looks like a function in them is a block.
std::set<const SourceFile*> filesInBodies(const PreparedUnit& unit) {
  std::set<const SourceFile*> files;
  std::vector<bool> isInBody;
  isInBody.reserve(unit.includes.size());
  for (const Include& include : unit.includes) {
    isInBody.push_back((include.parent && isInBody[*include.parent]) ||
                       (include.at && unit.bodyAt(*include.at) != nullptr));
    const SourceFile* file = isInBody.back() ? unit.fileAt(include.target) : nullptr;
    if (file != nullptr) files.insert(file);
  }
  return files;
}

/// The bodies whose effect may outlast them, since they use one of the `braceMacros`. A use outside of bodies
/// casts that doubt on all of its file.
Bodies farReachingBodies(const PreparedUnit& unit) {
  std::set<std::string_view> seen;
  for (const Reading& reading : unit.graph->readings)
    seen.insert(reading.file->outline().braceMacros.begin(), reading.file->outline().braceMacros.end());
  Bodies bodies;
  std::set<const SourceFile*> wholeFiles = filesInBodies(unit);
  for (std::vector<std::string_view> macros(seen.begin(), seen.end()); !macros.empty();) {
    if (seen.size() > mostFarReachingMacros) {
      for (const SourcePtr& file : unit.map.sources) wholeFiles.insert(file.get());
      break;
    }
    const std::string_view macro = macros.back();
    macros.pop_back();
    for (const SourcePtr& file : unit.map.sources) {
      for (size_t at = 0; (at = findWord(file->code(), macro, at)) != npos; ++at) {
        if (!file->tokens().at(at).is(macro)) continue;
        if (const Directive* line = file->tokens().directiveAt(at)) {
          if (line->kind == DirectiveKind::Define && seen.insert(line->subject).second)
            macros.push_back(line->subject);
        } else if (const FunctionShape* user = file->outline().bodyAround({at, at})) {
          bodies.insert(user);
        } else {
          wholeFiles.insert(file.get());
        }
      }
    }
  }
  for (const SourceFile* file : wholeFiles) {
    for (const FunctionShape& function : file->outline().functions) bodies.insert(&function);
  }
  return bodies;
}

/// In C++ a body can matter to its callers, through constexpr, auto and templates.
bool canBeAbridged(const PreparedUnit& unit) {
  return unit.problem.empty() && !contains(lowercase(unit.source.options), "-cl-std=clc++") &&
         !hasUnknownHostText(unit);
}

}  // namespace

QuickPass::QuickPass(const PreparedUnitPtr& unit) : unit_(unit), order_(*unit) {
  const Bodies farReaching = farReachingBodies(*unit);
  for (const SourcePtr& file : unit->map.sources) {
    if (!file->outline().balanced) continue;
    for (const FunctionShape& function : file->outline().functions) {
      if (function.selfContained && !farReaching.contains(&function)) leftOut_.insert(&function);
    }
  }
}

std::optional<QuickPass> QuickPass::afterEdit(const PreparedUnit& before,
                                              const std::vector<Diagnostic>& known,
                                              const PreparedUnitPtr& after) {
  if (!canBeAbridged(before) || !canBeAbridged(*after)) return std::nullopt;
  const UnitEdit edit(before, *after);
  QuickPass pass(after);
  if (!pass.leftOut_.contains(edit.body())) pass.start_ = edit.start(pass.order_);
  pass.endsUnclosed_ = edit.unbalances();
  for (const SourcePtr& file : after->map.sources) {
    for (const FunctionShape& function : file->outline().functions) {
      if (edit.touches(*file, function.extent)) pass.leftOut_.erase(&function);
    }
  }
  for (const Diagnostic& diagnostic : known) {
    std::optional<Diagnostic> moved = edit.rebase(diagnostic);
    if (!moved) continue;
    // An old clang reports an implicit declaration at its first use alone, so that use has to stay.
    if (isError(*moved) || contains(moved->message, "implicit declaration")) pass.keepBodiesOf(*moved);
    pass.known_.push_back(std::move(*moved));
  }
  if (pass.start_ != npos) pass.keepBodiesAfterEdit();
  if (pass.bytesLeftOut() < fewestBytesWorthLeavingOut) return std::nullopt;
  return pass;
}

std::optional<QuickPass> QuickPass::onOpening(const PreparedUnitPtr& unit, std::vector<SourceId> open) {
  if (open.empty() || !canBeAbridged(*unit)) return std::nullopt;
  QuickPass pass(unit);
  for (const SourcePtr& file : unit->map.sources) {
    if (std::ranges::count(open, file->id().document()) == 0) continue;
    for (const FunctionShape& function : file->outline().functions) pass.leftOut_.erase(&function);
  }
  pass.open_ = std::move(open);
  if (pass.bytesLeftOut() < fewestBytesLeftOutOnOpening) return std::nullopt;
  return pass;
}

/// Its notes count too, since an error in a macro may be placed at either end.
void QuickPass::keepBodiesOf(const Diagnostic& diagnostic) {
  leftOut_.erase(functionAt(*unit_, diagnostic.location));
  for (const Note& note : diagnostic.notes) {
    if (note.location) leftOut_.erase(unit_->bodyAt(*note.location));
  }
}

/// Keeps the first few, which in a small program are all, and those up to the last error that is known, so
/// that it does not vanish meanwhile.
void QuickPass::keepBodiesAfterEdit() {
  size_t lastError = 0;
  for (const Diagnostic& diagnostic : known_) {
    if (isError(diagnostic)) lastError = std::max(lastError, order_.last(diagnostic.location));
  }
  std::vector<std::pair<size_t, const FunctionShape*>> reached;
  for (const SourcePtr& file : unit_->map.sources) {
    for (const FunctionShape& function : file->outline().functions) {
      if (leftOut_.contains(&function) && order_.last(file->id(), function.body.begin) > start_)
        reached.emplace_back(std::max(start_, order_.first(file->id(), function.body.begin)), &function);
    }
  }
  std::ranges::sort(reached);
  size_t kept = 0;
  for (const auto& [position, function] : reached) {
    kept += function->body.size();
    if (kept > bytesKeptAfterEdit && position > lastError) {
      horizon_ = position;
      return;
    }
    leftOut_.erase(function);
  }
}

size_t QuickPass::bytesLeftOut() const {
  size_t bytes = 0;
  for (const FunctionShape* function : leftOut_) bytes += function->body.size();
  return bytes;
}

PreparedUnit QuickPass::abridge() const {
  const auto leaveOut = [this](const SourceFile&, const FunctionShape& function) {
    return leftOut_.contains(&function);
  };
  // A body that never ends needs no return value, so it draws no warning.
  return withoutBodies(*unit_, leaveOut, "for(;;);");
}

bool QuickPass::confine(std::vector<Diagnostic>& found) const {
  const bool isBroken = hasErrors(found);
  std::erase_if(found, [this](const Diagnostic& diagnostic) {
    if (!diagnostic.placed) return !isError(diagnostic);
    return isError(diagnostic) ? isBeyondHorizon(diagnostic.location)
                               : !renewsWarningsAt(diagnostic.location);
  });
  const auto misleads = [this](const Diagnostic& each) { return isError(each) && !isExpected(each); };
  if (std::ranges::any_of(found, misleads)) return false;
  if (open_.empty()) return hasErrors(found) == isBroken;
  return isBroken && std::ranges::count_if(found, isError) <= mostErrors;
}

bool QuickPass::isExpected(const Diagnostic& error) const {
  if (!error.placed || leavesOut(error.location)) return false;
  if (!open_.empty())
    return std::ranges::count(open_, error.location.source.document()) > 0 && isFirstErrorOfItsName(error);
  const auto isSame = [&](const Diagnostic& old) { return isError(old) && old.location == error.location; };
  // A new error outside of bodies shows that an edit within one has not stayed there.
  return start_ != npos || endsUnclosed_ || unit_->bodyAt(error.location) != nullptr ||
         std::ranges::any_of(known_, isSame);
}

/// If a header's bodies miss the name too, the whole compile tells of those uses first, and maybe only of
/// them.
bool QuickPass::isFirstErrorOfItsName(const Diagnostic& error) const {
  return !isAboutUnknownName(error) ||
         std::ranges::none_of(unit_->occurrences(error.location.spelling()), [this](const Location& use) {
           return std::ranges::count(open_, use.source.document()) == 0;
         });
}

void QuickPass::addUnaffected(std::vector<Diagnostic>& diagnostics) const {
  std::ranges::copy_if(known_, std::back_inserter(diagnostics), [this](const Diagnostic& diagnostic) {
    return !isError(diagnostic) && !renewsWarningsAt(diagnostic.location);
  });
}

/// The head counts, since without its body a function's parameters are unused.
bool QuickPass::leavesOut(const Location& place) const {
  return leftOut_.contains(functionAt(*unit_, place));
}

bool QuickPass::isBeyondHorizon(const Location& place) const {
  return horizon_ != npos && order_.last(place) >= horizon_;
}

/// Outside of bodies, some warnings come only at the end of a whole compile, and would flicker.
bool QuickPass::renewsWarningsAt(const Location& place) const {
  if (isBeyondHorizon(place) || leavesOut(place)) return false;
  return unit_->bodyAt(place) != nullptr || !open_.empty() ||
         (start_ != npos && order_.last(place) >= start_);
}

bool canStartQuickPass(const PreparedUnit& unit, std::span<const Diagnostic> diagnostics) {
  const auto hidesOthers = [&unit](const Diagnostic& diagnostic) {
    const SourceFile* file = diagnostic.placed ? unit.fileAt(diagnostic.location.source) : nullptr;
    return isError(diagnostic) &&
           (diagnostic.fatal || preventsCheck(diagnostic) || file == nullptr || !file->outline().balanced);
  };
  return std::ranges::count_if(diagnostics, isError) <= mostErrors &&
         std::ranges::none_of(diagnostics, hidesOthers);
}

std::vector<Diagnostic> unaffectedByEdit(const PreparedUnit& before, const std::vector<Diagnostic>& known,
                                         const PreparedUnit& after) {
  const UnitEdit edit(before, after);
  std::vector<Diagnostic> unaffected;
  if (edit.body() == nullptr || !canStartQuickPass(before, known) || !canBeAbridged(before) ||
      !canBeAbridged(after) || farReachingBodies(after).contains(edit.body()))
    return unaffected;
  for (const Diagnostic& diagnostic : known) {
    std::optional<Diagnostic> moved = edit.rebase(diagnostic);
    const FunctionShape* body = moved ? after.bodyAt(moved->location) : nullptr;
    // What a body declares can clash with a declaration outside it.
    if (moved && body != edit.body() && (body != nullptr || !isError(*moved)))
      unaffected.push_back(std::move(*moved));
  }
  return unaffected;
}

}  // namespace oclsp
