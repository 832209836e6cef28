#include "lsp/host/helper/literals.hpp"

#include <algorithm>
#include <charconv>
#include <string>

#include "base/strings.hpp"

namespace oclsp::host {
namespace {

struct Escape {
  std::string value;
  /// With its backslash. Zero if the text is no escape.
  size_t length = 0;
};

/// A driver would stop at a NUL, and takes other characters than ASCII only in comments and strings.
Escape numericEscape(std::string_view text, size_t lead, size_t mostDigits, int base) {
  const std::string_view digits = text.substr(lead, mostDigits);
  unsigned number = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), number, base).ptr;
  const char value = number == 0 || number == '\r' ? ' ' : number < 0x80 ? static_cast<char>(number) : '?';
  return {std::string(1, value), static_cast<size_t>(end - text.data())};
}

/// `text` begins with a backslash, and has a character after it.
Escape backslashEscape(std::string_view text, HostLanguage language) {
  const char letter = text[1];
  if (letter == '\n' || letter == '\r') {
    const size_t lineEnd = text.substr(1).starts_with("\r\n") ? 3 : 2;
    return {"", language == HostLanguage::Rust ? std::min(text.find_first_not_of(" \t\r\n", 1), text.size())
                                               : lineEnd};
  }
  if (letter == 'n') return {"\n", 2};
  if (letter == 't') return {"\t", 2};
  if (contains("rfvab", {&letter, 1}) || (letter == 's' && language == HostLanguage::Java)) return {" ", 2};
  if (isDigit(letter) && letter < '8')
    return numericEscape(text, 1, language == HostLanguage::Rust ? 1 : 3, 8);
  if (letter == 'x') return numericEscape(text, 2, 2, 16);
  if (const size_t close = text.substr(0, 100).find('}'); text.substr(2).starts_with('{') && close != npos) {
    if (letter == 'u' || letter == 'N') return {numericEscape(text, 3, 6, 16).value, close + 1};
  }
  if (letter == 'u' || letter == 'U') return numericEscape(text, 2, letter == 'u' ? 4 : 8, 16);
  if (language == HostLanguage::Python && !contains("\\\"'", {&letter, 1})) return {};
  return {std::string(1, letter), 2};
}

Escape escapeAt(std::string_view text, const Quoting& quoting, HostLanguage language) {
  if (text.size() < 2) return {};
  const bool isDoubled = quoting.doublesBraces ? text[0] == '{' || text[0] == '}' : false;
  if (text[0] == text[1] && (isDoubled || (text[0] == '"' && quoting.escaping == Escaping::DoubledQuote)))
    return {std::string(1, text[0]), 2};
  return text[0] == '\\' && quoting.escaping == Escaping::Backslash ? backslashEscape(text, language)
                                                                    : Escape();
}

Node plainPart(const Module& module, Span span, const Quoting& quoting) {
  Node node{Form::Literal, span};
  const auto add = [&](PieceKind kind, Span part, std::string text) {
    if (part.size() > 0) node.pieces.push_back({kind, part, std::move(text), "", quoting});
  };
  size_t copied = span.begin;
  for (size_t at = span.begin; at < span.end;) {
    Escape escape = escapeAt(module.spelling({at, span.end}), quoting, module.language);
    if (escape.length == 0) {
      ++at;
      continue;
    }
    add(PieceKind::Copied, {copied, at}, "");
    add(PieceKind::Replaced, {at, at + escape.length}, std::move(escape.value));
    copied = at += escape.length;
  }
  add(PieceKind::Copied, {copied, span.end}, "");
  return node;
}

}  // namespace

Node literalOf(const Module& module, Span literal, Span contents, const Quoting& quoting,
               std::vector<Node> fields) {
  if (fields.empty()) {
    Node node = plainPart(module, contents, quoting);
    node.span = literal;
    return node;
  }
  Node joined{Form::Joined, literal};
  for (Node& field : fields) {
    if (!contents.covers(field.span)) continue;
    joined.children.push_back(plainPart(module, {contents.begin, field.span.begin}, quoting));
    contents.begin = field.span.end;
    joined.children.push_back(std::move(field));
  }
  joined.children.push_back(plainPart(module, contents, quoting));
  return joined;
}

Span contentsOf(const Module& module, Span literal, size_t openerSize, const Quoting& quoting) {
  Span contents{literal.begin + std::min(openerSize, literal.size()), literal.end};
  if (module.spelling(contents).ends_with(quoting.closer)) contents.end -= quoting.closer.size();
  return contents;
}

Span withoutFirstLineBreak(const Module& module, Span contents) {
  const std::string_view text = module.spelling(contents);
  const size_t end = text.find_first_not_of(" \t\r");
  return end != npos && text[end] == '\n' ? Span{contents.begin + end + 1, contents.end} : contents;
}

}  // namespace oclsp::host
