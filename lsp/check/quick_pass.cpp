#include "lsp/check/quick_pass.hpp"

#include <algorithm>
#include <set>

#include "base/strings.hpp"
#include "lsp/check/coverage/unknown_host_text.hpp"
#include "lsp/check/rebase.hpp"
#include "lsp/check/unit_preparer.hpp"
#include "lsp/preprocess/abridge.hpp"
#include "lsp/preprocess/include_graph.hpp"

namespace oclsp {
namespace {

/// Compilers give up after about twenty errors, and leaving bodies out would change where.
constexpr long mostErrors = 12;
constexpr size_t fewestBytesWorthLeavingOut = 1024;

/// The index of the one file whose text differs.
std::optional<size_t> onlyChangedFile(const PreparedUnit& before, const PreparedUnit& after) {
  if (!sameFiles(before, after)) return std::nullopt;
  std::optional<size_t> changed;
  for (size_t index = 0; index < after.map.sources.size(); ++index) {
    if (sameText(before.map.sources[index]->text(), after.map.sources[index]->text())) continue;
    if (changed) return std::nullopt;
    changed = index;
  }
  return changed;
}

/// The function of `after` that holds all of the change, if its braces are the same ones as before.
const FunctionShape* editedFunction(const SourceFile& before, const SourceFile& after) {
  const TextChange change = changeBetween(before.code(), after.code());
  const FunctionShape* old = before.outline().bodyAround(change.replaced);
  const FunctionShape* now =
      after.outline().bodyAround({change.replaced.begin, change.replaced.begin + change.insertedSize});
  const auto isPlain = [](const FunctionShape* function) {
    return function != nullptr && function->selfContained && !function->hasDirectives;
  };
  const bool same = isPlain(old) && isPlain(now) && old->body.begin == now->body.begin &&
                    change.shifted(old->body.end) == now->body.end;
  return same && before.outline().balanced && after.outline().balanced ? now : nullptr;
}

/// The bodies that use a macro whose effect outlasts them. Empty if the edited file uses one at all.
std::optional<std::vector<Location>> farReachingBodies(const PreparedUnit& unit, const SourceFile& edited) {
  std::set<std::string_view> macros;
  for (const Reading& reading : unit.graph->readings)
    macros.insert(reading.file->outline().braceMacros.begin(), reading.file->outline().braceMacros.end());
  std::vector<Location> bodies;
  for (const std::string_view macro : macros) {
    for (const SourcePtr& file : unit.map.sources) {
      for (size_t at = 0; (at = findWord(file->code(), macro, at)) != std::string_view::npos; ++at) {
        if (file.get() == &edited) return std::nullopt;
        if (const FunctionShape* user = file->outline().bodyAround({at, at}))
          bodies.push_back(file->locate(user->body));
      }
    }
  }
  return bodies;
}

/// In C++ a body can matter to its callers, through constexpr, auto and templates.
bool isCxx(const PreparedUnit& unit) {
  return contains(lowercase(unit.source.options), "-cl-std=clc++");
}

bool canLeaveOut(const SourceFile& file, const FunctionShape& function) {
  return function.selfContained && file.outline().balanced;
}

}  // namespace

const FunctionShape* bodyAround(const PreparedUnit& unit, const Location& location) {
  const SourceFile* file = unit.fileAt(location.source);
  if (file == nullptr) return nullptr;
  // The closing brace counts, since a missing return is reported there.
  const size_t offset = file->codeOffset(location.span.begin);
  return file->outline().bodyAround({offset, offset});
}

std::optional<QuickPass> QuickPass::plan(const PreparedUnit& before, const std::vector<Diagnostic>& known,
                                         const PreparedUnit& after) {
  const std::optional<size_t> changed = onlyChangedFile(before, after);
  if (!changed || isCxx(after) || hasUnknownHostText(before) || hasUnknownHostText(after) ||
      std::ranges::count_if(known, isError) > mostErrors)
    return std::nullopt;
  const SourceFile& old = *before.map.sources[*changed];
  const SourceFile& now = *after.map.sources[*changed];
  const FunctionShape* edited = editedFunction(old, now);
  auto farReaching = edited != nullptr ? farReachingBodies(after, now) : std::nullopt;
  if (!farReaching) return std::nullopt;

  QuickPass pass;
  pass.kept_ = std::move(*farReaching);
  pass.kept_.push_back(now.locate(edited->body));
  const FileEdit edit(now.id(), *old.text(), now.text());
  for (const Diagnostic& diagnostic : known) {
    const FunctionShape* body = bodyAround(before, diagnostic.location);
    if (!diagnostic.placed || diagnostic.fatal || (isError(diagnostic) && body == nullptr))
      return std::nullopt;
    std::optional<Diagnostic> moved = edit.rebase(diagnostic);
    if (!moved ||
        (body != nullptr && diagnostic.location.source == now.id() && body->body.begin == edited->body.begin))
      continue;
    // An old clang reports an implicit declaration at its first use alone, so that use has to stay.
    if (isError(diagnostic) || contains(diagnostic.message, "implicit declaration")) {
      const FunctionShape* other = bodyAround(after, moved->location);
      if (other == nullptr) return std::nullopt;
      pass.kept_.push_back(after.fileAt(moved->location.source)->locate(other->body));
    }
    pass.outsideEdit_.push_back(std::move(*moved));
  }
  for (const SourcePtr& file : after.map.sources) {
    for (const FunctionShape& function : file->outline().functions) {
      if (&function != edited && canLeaveOut(*file, function)) pass.bytesLeftOut_ += function.body.size();
    }
  }
  return pass;
}

bool QuickPass::savesWork() const {
  return bytesLeftOut_ >= fewestBytesWorthLeavingOut;
}

PreparedUnit QuickPass::abridge(const PreparedUnit& after) const {
  const auto leaveOut = [&](const SourceFile& file, const FunctionShape& function) {
    return canLeaveOut(file, function) && std::ranges::none_of(kept_, [&](const Location& body) {
             return body.source == file.id() && file.locate(function.body).span == body.span;
           });
  };
  // A body that never ends needs no return value, so it draws no warning.
  return withoutBodies(after, leaveOut, "for(;;);");
}

bool QuickPass::confine(std::vector<Diagnostic>& found) const {
  const auto isOutside = [&](const Diagnostic& diagnostic) {
    return !diagnostic.placed || !keeps(diagnostic.location);
  };
  if (std::ranges::any_of(
          found, [&](const Diagnostic& diagnostic) { return isError(diagnostic) && isOutside(diagnostic); }))
    return false;
  std::erase_if(found, isOutside);
  return true;
}

void QuickPass::addUnaffected(std::vector<Diagnostic>& diagnostics) const {
  std::ranges::copy_if(outsideEdit_, std::back_inserter(diagnostics),
                       [&](const Diagnostic& diagnostic) { return !keeps(diagnostic.location); });
}

bool QuickPass::keeps(const Location& location) const {
  return std::ranges::any_of(kept_, [&](const Location& body) {
    return body.source == location.source && body.span.contains(location.span.begin);
  });
}

}  // namespace oclsp
