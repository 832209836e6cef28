#include "lsp/diagnostics/token_span.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Generated sources have lines of megabytes, which must not be searched again for each message.
constexpr size_t bytesSearched = 2048;

/// `token`, or the `<name>` of an `#include` if it is a part of that.
Span withHeaderName(const TokenBuffer& tokens, Span token) {
  const Directive* directive = tokens.directiveAt(token.begin);
  if (directive == nullptr || directive->kind != DirectiveKind::Include || directive->subject != "<")
    return token;
  const size_t begin = directive->operand.begin;
  const size_t close =
      tokens.text().substr(begin, std::min(directive->operand.size(), bytesSearched)).find('>');
  const Span name{begin, begin + close + 1};
  return close != npos && name.contains(token.begin) ? name : token;
}

/// The token at `offset`. Between tokens, as for "expected ';'" at the end of a line, it is the one before,
/// unless only the one after is in the same line.
Span tokenSpan(const TokenBuffer& tokens, Span line, size_t offset) {
  // A compiler points at a comment only to say that it is not closed.
  if (const Span* comment = tokens.commentAt(offset); comment != nullptr && comment->begin == offset) {
    const std::string_view text = tokens.text().substr(offset, comment->size());
    if (text.starts_with("/*") && !text.substr(2).ends_with("*/")) return {offset, line.end};
  }
  TokenRef token = tokens.at(offset);
  if (!token) {
    token = tokens.before(offset);
    const TokenRef after = tokens.after(offset);
    if ((!token || token.span.end <= line.begin) && after && after.span.begin < line.end) token = after;
  }
  return token ? withHeaderName(tokens, token.span) : Span{offset, offset};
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

Span spanInLine(const Text& text, const TokenBuffer& tokens, size_t line, const LogPosition& position,
                std::string_view message) {
  const Span whole = text.lineSpan(line);
  if (const auto offset = pointedOffset(text, line, position)) return tokenSpan(tokens, whole, *offset);
  const std::string_view shown = trim(text.slice(whole));
  if (shown.empty()) return tokenSpan(tokens, whole, whole.end);
  const auto begin = static_cast<size_t>(shown.data() - text.view().data());
  const std::string_view name = quotedName(message);
  const size_t found = findWord(shown.substr(0, bytesSearched), name);
  return found == npos ? Span{begin, begin + shown.size()} : Span{begin + found, begin + found + name.size()};
}

}  // namespace oclsp
