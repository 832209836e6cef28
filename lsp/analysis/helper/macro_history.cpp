#include "lsp/analysis/helper/macro_history.hpp"

#include <algorithm>
#include <iterator>

#include "base/strings.hpp"

namespace oclsp::analysis {

MacroHistory::MacroHistory(ParsedUnit& parse) : parse_(parse) {
  constexpr std::string_view define = "#define ";
  for (const std::string_view line : split(parse.files().text(parse.files().deviceHeader()), '\n')) {
    if (line.starts_with(define)) macros_.define(line.substr(define.size()));
  }
}

void MacroHistory::pass(CXCursor cursor, FileSpan place) {
  leaveUntil(place.file);
  if (entered_.empty()) enter(place.file);
  advanceTo(place.begin);
  if (cursor.kind == CXCursor_MacroDefinition) {
    const FileSpan extent = parse_.extentOf(cursor).value_or(place);
    const std::string_view definition = parse_.files().text(extent);
    macros_.define(definition);
    times_[place.file][extent.begin].reset();
    entered_.back().offset = extent.end;
    change(Lexer(definition).next().spelling, {place});
  } else if (cursor.kind == CXCursor_InclusionDirective) {
    CXFile file = clang_getIncludedFile(cursor);
    const auto top =
        file != nullptr ? parse_.placeOf(clang_getLocationForOffset(parse_.unit(), file, 0)) : std::nullopt;
    const bool isPassedOver =
        top && times_.contains(top->file) && clang_isFileMultipleIncludeGuarded(parse_.unit(), file) != 0;
    if (top && !isPassedOver) enter(top->file);
  }
}

std::optional<MacroState> MacroHistory::stateAt(std::string_view name, FileSpan place) const {
  const auto times = times_.find(place.file);
  const auto states = states_.find(name);
  if (times == times_.end() || states == states_.end()) return std::nullopt;
  const std::optional<size_t> time = std::prev(times->second.upper_bound(place.begin))->second;
  const auto later = states->second.upper_bound(time.value_or(0));
  return later == states->second.begin() ? std::nullopt : std::optional(std::prev(later)->second);
}

const std::vector<Directive>& MacroHistory::directivesIn(uint32_t file) {
  const auto [known, isNew] = directives_.try_emplace(file);
  std::vector<Directive>& directives = known->second;
  const std::string_view text = parse_.files().text(file);
  if (!isNew || (!contains(text, "undef") && !contains(text, "push_macro") && !contains(text, "pop_macro")))
    return directives;
  const std::vector<FileSpan> skipped = parse_.skippedIn(file);
  const TokenBuffer& tokens = parse_.files().tokens(file);
  for (Directive directive : tokens.directives()) {
    if (!affectsMacros(directive.kind) || directive.kind == DirectiveKind::Define) continue;
    const auto range = std::ranges::upper_bound(skipped, directive.span.begin, {}, &FileSpan::end);
    if (range != skipped.end() && range->begin <= directive.span.begin) continue;
    if (directive.kind != DirectiveKind::Undefine) {
      const TokenRef quoted = tokens.in(directive.operand)[2];
      if (quoted.kind != TokenKind::String) continue;
      directive.subject = quoted.spelling.substr(1, quoted.spelling.size() - 2);
    }
    directives.push_back(directive);
  }
  return directives;
}

void MacroHistory::enter(uint32_t file) {
  entered_.push_back({file});
  times_[file] = {{0, time_}};
}

void MacroHistory::leaveUntil(std::optional<uint32_t> file) {
  while (!entered_.empty() && entered_.back().file != file) {
    advanceTo(npos);
    entered_.pop_back();
    if (!entered_.empty()) times_[entered_.back().file][entered_.back().offset] = time_;
  }
}

void MacroHistory::advanceTo(size_t offset) {
  EnteredFile& open = entered_.back();
  const std::vector<Directive>& directives = directivesIn(open.file);
  while (open.nextDirective < directives.size() && directives[open.nextDirective].span.end <= offset) {
    const Directive& directive = directives[open.nextDirective++];
    open.offset = directive.span.end;
    carryOut(directive);
  }
  open.offset = offset;
}

void MacroHistory::carryOut(const Directive& directive) {
  const std::string_view name = directive.subject;
  const std::map<size_t, MacroState>& states = states_[name];
  const std::optional<MacroState> now =
      states.empty() ? std::nullopt : std::optional(states.rbegin()->second);
  std::vector<std::optional<MacroState>>& pushed = pushed_[name];
  std::optional<MacroState> restored;
  if (directive.kind == DirectiveKind::PushMacro) {
    macros_.push(name);
    pushed.push_back(now);
    return;
  }
  if (directive.kind == DirectiveKind::Undefine) {
    macros_.undefine(name);
  } else if (pushed.empty()) {
    return;
  } else {
    macros_.pop(name);
    restored = pushed.back();
    pushed.pop_back();
  }
  if (now) change(name, restored.value_or(MacroState{now->definition, true}));
}

void MacroHistory::change(std::string_view name, MacroState state) {
  states_[name][++time_] = state;
  times_[entered_.back().file][entered_.back().offset] = time_;
}

}  // namespace oclsp::analysis
