#include "lsp/host/joined_strings.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

#include "base/strings.hpp"
#include "lsp/syntax/lexer.hpp"

namespace oclsp {
namespace {

struct Escape {
  /// Empty where the backslash only continues the host's line.
  std::string value;
  /// Without the backslash.
  size_t length = 1;
};

/// `rest` follows a backslash, and is not empty.
Escape escapeAt(std::string_view rest) {
  const size_t lineEnd = rest.find_first_not_of(" \t\r");
  if (lineEnd != npos && rest[lineEnd] == '\n') return {"", lineEnd + 1};
  if (rest[0] == 'n') return {"\n"};
  if (contains("trfv", rest.substr(0, 1))) return {" "};
  const bool isHex = rest[0] == 'x';
  const std::string_view digits = isHex ? rest.substr(1, 2) : rest.substr(0, 3);
  unsigned number = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), number, isHex ? 16 : 8).ptr;
  if (end == digits.data()) return {std::string(1, rest[0])};
  const auto byte = static_cast<char>(number);
  return {std::string(1, byte == '\0' || byte == '\r' ? ' ' : byte), static_cast<size_t>(end - rest.data())};
}

}  // namespace

void JoinedStrings::add(std::string_view bytes, size_t offset) {
  if (bytes.empty()) return;
  runs_.push_back({text_.size(), offset});
  text_ += bytes;
}

void JoinedStrings::addLiteral(std::string_view literal, size_t offset) {
  // The quote of a string that is never closed stays, for the compiler to report.
  if (!isClosedLiteral(literal)) return add(literal, offset);
  literal.remove_suffix(1);
  for (size_t at = 1; at < literal.size();) {
    const size_t backslash = std::min(literal.find('\\', at), literal.size());
    add(literal.substr(at, backslash - at), offset + at);
    if (backslash + 1 >= literal.size()) return;
    const Escape escape = escapeAt(literal.substr(backslash + 1));
    add(escape.value, offset + backslash);
    at = backslash + 1 + escape.length;
  }
}

void JoinedStrings::endLine() {
  if (!text_.empty() && !text_.ends_with('\n')) text_ += '\n';
}

size_t JoinedStrings::fileOffset(size_t textOffset) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, textOffset, {}, &Run::inText));
  return run.inFile + (textOffset - run.inText);
}

std::string JoinedStrings::laidOver(std::string_view file) const {
  std::string code(file);
  std::ranges::replace_if(code, [](char c) { return !isSpace(c); }, ' ');
  size_t written = 0;
  const auto write = [&](std::string_view bytes) {
    code.replace(written, bytes.size(), bytes);
    written += bytes.size();
  };
  Lexer lexer(text_);
  Token previous;
  for (Token token = lexer.nextOrComment(); token.kind != TokenKind::End; token = lexer.nextOrComment()) {
    write(text().substr(previous.span.end, token.span.begin - previous.span.end));
    // A space would separate a macro's name from its parameters.
    const bool sticks = token.is("(") && !token.followsSpace && previous.kind == TokenKind::Identifier;
    const size_t begin = sticks ? written : std::max(written, fileOffset(token.span.begin));
    // The file's own line breaks stay only where the string has one, since they would end a directive.
    if (!token.startsLine) write(std::string(begin - written, ' '));
    written = begin;
    write(token.spelling);
    previous = token;
  }
  write(text().substr(previous.span.end));
  code.resize(file.size());
  return code;
}

bool isClosedLiteral(std::string_view literal) {
  if (literal.size() < 2 || !literal.ends_with('"')) return false;
  const size_t backslashes = literal.size() - 2 - literal.find_last_not_of('\\', literal.size() - 2);
  return backslashes % 2 == 0;
}

}  // namespace oclsp
