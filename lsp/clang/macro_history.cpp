#include "lsp/clang/macro_history.hpp"

#include <algorithm>
#include <iterator>

#include "base/strings.hpp"

namespace oclsp::language {

std::vector<Place> skippedIn(uint32_t file, Parse& parse, const Files& files) {
  std::vector<Place> skipped;
  CXSourceRangeList* list =
      clang_getSkippedRanges(parse.unit(), clang_getFile(parse.unit(), files.path(file)));
  for (unsigned index = 0; index < list->count; ++index) {
    const auto begin = parse.placeOf(clang_getRangeStart(list->ranges[index]));
    const auto end = parse.placeOf(clang_getRangeEnd(list->ranges[index]));
    if (begin && end) skipped.push_back({file, begin->begin, end->end});
  }
  clang_disposeSourceRangeList(list);
  return skipped;
}

MacroHistory::MacroHistory(Parse& parse, const Files& files) : parse_(parse), files_(files) {
  constexpr std::string_view define = "#define ";
  for (const std::string_view line : split(files.text(files.deviceHeader()), '\n')) {
    if (line.starts_with(define)) macros_.define(line.substr(define.size()));
  }
}

void MacroHistory::pass(CXCursor cursor, Place place) {
  leaveUntil(place.file);
  if (readings_.empty()) enter(place.file);
  advanceTo(place.begin);
  if (cursor.kind == CXCursor_MacroDefinition) {
    const Place extent = parse_.extentOf(cursor).value_or(place);
    const std::string_view definition = files_.text(extent);
    macros_.define(definition);
    times_[place.file][extent.begin].reset();
    readings_.back().offset = extent.end;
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

std::optional<MacroHistory::State> MacroHistory::stateAt(std::string_view name, Place place) const {
  const auto times = times_.find(place.file);
  const auto states = states_.find(name);
  if (times == times_.end() || states == states_.end()) return std::nullopt;
  const std::optional<size_t> time = std::prev(times->second.upper_bound(place.begin))->second;
  const auto later = states->second.upper_bound(time.value_or(0));
  return later == states->second.begin() ? std::nullopt : std::optional(std::prev(later)->second);
}

const std::vector<MacroHistory::Directive>& MacroHistory::directivesIn(uint32_t file) {
  const auto [known, isNew] = directives_.try_emplace(file);
  std::vector<Directive>& directives = known->second;
  const std::string_view text = files_.text(file);
  if (!isNew || (!contains(text, "undef") && !contains(text, "push_macro") && !contains(text, "pop_macro")))
    return directives;
  const std::vector<Place> skipped = skippedIn(file, parse_, files_);
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (!token.startsLine || !token.is("#")) continue;
    const auto range = std::ranges::upper_bound(skipped, token.span.begin, {}, &Place::end);
    if (range != skipped.end() && range->begin <= token.span.begin) continue;
    Lexer ahead = lexer;
    const Token name = ahead.next();
    const Token operand = ahead.next();
    if (name.is("undef"))
      directives.push_back({Directive::Kind::Undefine, operand.spelling, operand.span.end});
    if (!name.is("pragma") || (!operand.is("push_macro") && !operand.is("pop_macro")) ||
        !ahead.next().is("("))
      continue;
    const Token quoted = ahead.next();
    if (quoted.kind != TokenKind::String) continue;
    directives.push_back({operand.is("push_macro") ? Directive::Kind::Push : Directive::Kind::Pop,
                          quoted.spelling.substr(1, quoted.spelling.size() - 2), quoted.span.end});
  }
  return directives;
}

void MacroHistory::enter(uint32_t file) {
  readings_.push_back({file});
  times_[file] = {{0, time_}};
}

void MacroHistory::leaveUntil(std::optional<uint32_t> file) {
  while (!readings_.empty() && readings_.back().file != file) {
    advanceTo(npos);
    readings_.pop_back();
    if (!readings_.empty()) times_[readings_.back().file][readings_.back().offset] = time_;
  }
}

void MacroHistory::advanceTo(size_t offset) {
  Reading& reading = readings_.back();
  const std::vector<Directive>& directives = directivesIn(reading.file);
  while (reading.nextDirective < directives.size() && directives[reading.nextDirective].end <= offset) {
    const Directive& directive = directives[reading.nextDirective++];
    reading.offset = directive.end;
    carryOut(directive);
  }
  reading.offset = offset;
}

void MacroHistory::carryOut(const Directive& directive) {
  const std::string_view name = directive.name;
  const std::map<size_t, State>& states = states_[name];
  const std::optional<State> now = states.empty() ? std::nullopt : std::optional(states.rbegin()->second);
  std::vector<std::optional<State>>& pushed = pushed_[name];
  std::optional<State> restored;
  if (directive.kind == Directive::Kind::Push) {
    macros_.push(name);
    pushed.push_back(now);
    return;
  }
  if (directive.kind == Directive::Kind::Undefine) {
    macros_.undefine(name);
  } else if (pushed.empty()) {
    return;
  } else {
    macros_.pop(name);
    restored = pushed.back();
    pushed.pop_back();
  }
  if (now) change(name, restored.value_or(State{now->definition, true}));
}

void MacroHistory::change(std::string_view name, State state) {
  states_[name][++time_] = state;
  times_[readings_.back().file][readings_.back().offset] = time_;
}

}  // namespace oclsp::language
