#include "lsp/source/outline_update.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace oclsp {
namespace {

constexpr std::string_view head = "void f()";

/// Of `head` and `body`. Empty unless the body ends with its last brace, and tells the rest of its file
/// nothing that an outline records.
std::optional<Outline> outlineOfBody(std::string_view body) {
  const std::string code = std::string(head).append(body);
  Outline outline = outlineOf(code);
  if (!outline.balanced || outline.pragmaOnce || outline.functions.size() != 1 ||
      outline.functions.front().body != Span{head.size(), code.size()} ||
      std::ranges::any_of(outline.directives, affectsMacros, &Directive::kind)) {
    return std::nullopt;
  }
  return outline;
}

}  // namespace

std::optional<Outline> updatedOutline(const Outline& outline, std::string_view before,
                                      std::string_view after) {
  const TextChange change = changeBetween(before, after);
  const FunctionShape* old = outline.bodyAround(change.replaced);
  if (old == nullptr) return std::nullopt;
  const auto firstFrom = [&outline](size_t offset) {
    return std::ranges::lower_bound(outline.directives, offset, {},
                                    [](const Directive& directive) { return directive.span.begin; }) -
           outline.directives.begin();
  };
  const auto firstInside = firstFrom(old->body.begin);
  // A file's second directive decides whether its first is a guard.
  if (firstInside == 1 && isConditional(outline.directives.front().kind)) return std::nullopt;
  if (!old->selfContained && !outlineOfBody(before.substr(old->body.begin, old->body.size())))
    return std::nullopt;
  std::optional<Outline> inner =
      outlineOfBody(after.substr(old->body.begin, change.shifted(old->body.size())));
  if (!inner) return std::nullopt;

  const auto moved = [&](size_t offset) {
    return offset > change.replaced.end ? change.shifted(offset) : offset;
  };
  const auto move = [&](Span& span) { span = {moved(span.begin), moved(span.end)}; };
  const auto moveName = [&](std::string_view& name) {
    if (!name.empty()) name = after.substr(moved(name.data() - before.data()), name.size());
  };
  Outline updated = outline;
  for (FunctionShape& function : updated.functions) {
    for (Span* span : {&function.name, &function.extent, &function.body}) move(*span);
  }
  for (Directive& directive : updated.directives) {
    for (Span* span : {&directive.span, &directive.operand}) move(*span);
  }
  moveName(updated.guard);
  std::ranges::for_each(updated.braceMacros, moveName);

  FunctionShape& edited = updated.functions[old - outline.functions.data()];
  edited.bodyLineBreaks = inner->functions.front().bodyLineBreaks;
  edited.selfContained = inner->functions.front().selfContained;
  edited.hasDirectives = inner->functions.front().hasDirectives;
  for (Directive& directive : inner->directives) {
    for (size_t* offset :
         {&directive.span.begin, &directive.span.end, &directive.operand.begin, &directive.operand.end}) {
      *offset = *offset - head.size() + old->body.begin;
    }
  }
  const auto gap = updated.directives.erase(updated.directives.begin() + firstInside,
                                            updated.directives.begin() + firstFrom(old->body.end));
  updated.directives.insert(gap, inner->directives.begin(), inner->directives.end());
  return updated;
}

}  // namespace oclsp
