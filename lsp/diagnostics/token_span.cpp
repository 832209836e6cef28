#include "lsp/diagnostics/token_span.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/source/inclusion.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

/// Generated sources have lines of megabytes, which must not be read again for each message.
constexpr size_t bytesLookedAround = 2048;
constexpr size_t linesLookedBack = 100;

/// Where to start reading tokens in order to reach `offset`. Its line may begin inside a comment.
size_t lexingStart(const Text& text, Span line, size_t offset) {
  const size_t begin = std::max(line.begin, offset - std::min(offset, bytesLookedAround));
  const size_t commentEnd = text.slice({begin, offset}).rfind("*/");
  return commentEnd == npos ? begin : begin + commentEnd + 2;
}

struct Neighbours {
  std::optional<Span> before;
  /// The token that holds the offset, or else the next one in the line.
  std::optional<Span> from;
};

Neighbours neighboursIn(const Text& text, Span line, size_t offset, size_t start) {
  const std::string_view code = text.view().substr(0, std::min(line.end, offset + bytesLookedAround));
  Lexer lexer(code, start);
  Neighbours found;
  for (Token token = lexer.nextOrComment(); token.kind != TokenKind::End; token = lexer.nextOrComment()) {
    const bool namesHeader = token.is("<") && found.before && inclusionNamed(text.slice(*found.before));
    if (const size_t close = namesHeader ? code.find('>', token.span.end) : npos; close != npos) {
      token.span.end = close + 1;
      lexer = Lexer(code, token.span.end);
    }
    // A compiler points at a comment only to say that it is not closed.
    if (token.kind == TokenKind::Comment &&
        (token.span.begin != offset || token.spelling.starts_with("//") || token.spelling.ends_with("*/"))) {
      continue;
    }
    if (token.span.end > offset) return {found.before, token.span};
    found.before = token.span;
  }
  return found;
}

Neighbours neighboursOf(const Text& text, Span line, size_t offset) {
  const size_t start = lexingStart(text, line, offset);
  const Neighbours found = neighboursIn(text, line, offset, start);
  const bool wholeLineIsNear = offset - line.begin <= bytesLookedAround;
  if (found.before || (found.from && found.from->contains(offset)) || !wholeLineIsNear) return found;
  return neighboursIn(text, line, offset, line.begin);
}

/// The echo's tabs may have become spaces, so this counts the other bytes before the caret.
size_t offsetOfCaret(const Text& text, Span line, const LogPosition& position) {
  const std::string_view before = std::string_view(position.echo).substr(0, position.caret - 1);
  auto visible = std::ranges::count_if(before, [](char c) { return !isSpace(c); });
  size_t offset = line.begin;
  for (; offset < line.end && visible > 0; ++offset) visible -= isSpace(text.view()[offset]) ? 0 : 1;
  const bool onToken = before.size() < position.echo.size() && !isSpace(position.echo[before.size()]);
  while (onToken && offset < line.end && isSpace(text.view()[offset])) ++offset;
  while (offset < line.end && isContinuationByte(text.view()[offset])) ++offset;
  return offset;
}

}  // namespace

std::string_view quotedName(std::string_view message) {
  for (size_t open = 0; (open = message.find_first_of("'\"`", open)) != npos; ++open) {
    const std::string_view rest = message.substr(open + 1);
    const auto length = static_cast<size_t>(std::ranges::find_if_not(rest, isIdentifierChar) - rest.begin());
    const bool closed = length > 0 && length < rest.size() && (rest[length] == '\'' || rest[length] == '"');
    if (closed && !isDigit(rest.front())) return rest.substr(0, length);
  }
  return {};
}

std::optional<size_t> pointedOffset(const Text& text, size_t line, const LogPosition& position) {
  if (position.column > 0) return text.offsetOf({line, position.column - 1}, ColumnUnit::Byte);
  if (position.caret > 0) return offsetOfCaret(text, text.lineSpan(line), position);
  return std::nullopt;
}

Span tokenSpan(const Text& text, size_t offset) {
  size_t line = text.positionOf(offset, ColumnUnit::Byte).line;
  const auto [before, from] = neighboursOf(text, text.lineSpan(line), offset);
  if (from && (from->contains(offset) || !before)) return *from;
  if (before) return *before;
  for (size_t tried = 0; line > 0 && tried < linesLookedBack; ++tried) {
    const Span earlier = text.lineSpan(--line);
    if (const auto last = neighboursOf(text, earlier, earlier.end).before) return *last;
  }
  return {offset, offset};
}

Span spanInLine(const Text& text, size_t line, const LogPosition& position, std::string_view message) {
  if (const auto offset = pointedOffset(text, line, position)) return tokenSpan(text, *offset);
  const Span whole = text.lineSpan(line);
  const std::string_view shown = trim(text.slice(whole));
  if (shown.empty()) return tokenSpan(text, whole.end);
  const auto begin = static_cast<size_t>(shown.data() - text.view().data());
  const std::string_view name = quotedName(message);
  const size_t found = findWord(shown.substr(0, bytesLookedAround), name);
  return found == npos ? Span{begin, begin + shown.size()} : Span{begin + found, begin + found + name.size()};
}

}  // namespace oclsp
