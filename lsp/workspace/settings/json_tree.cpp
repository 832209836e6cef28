#include "lsp/workspace/settings/json_tree.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t maxValues = 500'000;

bool isJsonNumber(const std::string& word) {
  if (word.empty() || word.find_first_not_of("0123456789+-.eE") != std::string::npos) return false;
  char* end = nullptr;
  std::strtod(word.c_str(), &end);
  return *end == '\0';
}

/// Throws JsonMistake.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  JsonValue document() {
    skipBlanks();
    if (atEnd()) return {JsonType::Object};
    JsonValue root = value(0);
    skipBlanks();
    if (!atEnd()) unexpected("the end of the file");
    return root;
  }

 private:
  [[noreturn]] static void fail(Span span, std::string message) {
    throw JsonMistake{span, std::move(message)};
  }

  bool atEnd() const { return offset_ >= text_.size(); }
  bool at(std::string_view expected) const { return text_.substr(offset_).starts_with(expected); }
  size_t lineEnd() const { return std::min(text_.find_first_of("\r\n", offset_), text_.size()); }

  bool take(std::string_view expected) {
    if (!at(expected)) return false;
    offset_ += expected.size();
    return true;
  }

  void skipBlanks() {
    while (!atEnd()) {
      if (isSpace(text_[offset_])) {
        ++offset_;
      } else if (at("//")) {
        offset_ = lineEnd();
      } else if (at("/*")) {
        const size_t close = text_.find("*/", offset_ + 2);
        if (close == std::string_view::npos) fail({offset_, offset_ + 2}, "this comment has no closing '*/'");
        offset_ = close + 2;
      } else {
        return;
      }
    }
  }

  /// A quoted string, a bare word or one mark, which starts at the current offset.
  Span nextToken() const {
    if (at("\"") || at("'"))
      return {offset_, std::min(text_.find(text_[offset_], offset_ + 1), lineEnd() - 1) + 1};
    const size_t end = std::min(text_.find_first_of(" \t\r\n,:[]{}\"/", offset_), text_.size());
    return {offset_, std::max(end, offset_ + 1)};
  }

  [[noreturn]] void unexpected(std::string_view expected) const {
    if (atEnd()) {
      const size_t end = text_.find_last_not_of(" \t\r\n") + 1;
      size_t begin = end - 1;
      begin = characterStart(text_, begin);
      fail({begin, end}, fmt::format("expected {}, but the file ends here", expected));
    }
    const Span token = nextToken();
    fail(token, fmt::format("expected {}, but found {}", expected,
                            text_.substr(token.begin, std::min<size_t>(token.size(), 60))));
  }

  JsonValue value(size_t depth) {
    skipBlanks();
    if (atEnd()) unexpected("a value");
    if (++values_ > maxValues) fail(nextToken(), fmt::format("more than the limit of {} values", maxValues));
    if (at("\"")) return string();
    if (!at("{") && !at("[")) return bareWord();
    if (depth >= limits::jsonDepth) {
      fail(nextToken(), fmt::format("nested deeper than the limit of {} levels", limits::jsonDepth));
    }
    return collection(depth);
  }

  JsonValue bareWord() {
    const Span span = nextToken();
    JsonValue word{JsonType::Null, span, std::string(text_.substr(span.begin, span.size()))};
    if (word.text == "true" || word.text == "false") {
      word.type = JsonType::Boolean;
    } else if (isJsonNumber(word.text)) {
      word.type = JsonType::Number;
    } else if (word.text != "null") {
      unexpected("a value (text goes in double quotes)");
    }
    offset_ = span.end;
    return word;
  }

  JsonValue collection(size_t depth) {
    const bool isObject = at("{");
    const std::string_view close = isObject ? "}" : "]";
    JsonValue result{isObject ? JsonType::Object : JsonType::Array, {offset_++}};
    for (skipBlanks(); !take(close); skipBlanks()) {
      if (atEnd()) unexpected(fmt::format("'{}'", close));
      result.items.push_back(isObject ? member(depth) : value(depth + 1));
      skipBlanks();
      if (!take(",") && !at(close)) unexpected(fmt::format("',' or '{}'", close));
    }
    result.span.end = offset_;
    return result;
  }

  JsonValue member(size_t depth) {
    if (!at("\"")) unexpected("a key in double quotes");
    JsonValue key = string();
    skipBlanks();
    if (!take(":")) unexpected("':' after the key");
    JsonValue result = value(depth + 1);
    result.key = std::move(key.text);
    result.keySpan = key.span;
    return result;
  }

  JsonValue string() {
    JsonValue result{JsonType::String, {offset_++}};
    while (!take("\"")) {
      if (atEnd() || at("\n") || at("\r")) {
        fail({result.span.begin, offset_}, "this string has no closing quote on its line");
      }
      if (at("\\")) {
        appendCharacter(result.text, escape());
        result.escapeEnds.emplace_back(result.text.size(), offset_);
      } else {
        result.text += text_[offset_++];
      }
    }
    result.span.end = offset_;
    return result;
  }

  unsigned escape() {
    constexpr std::string_view letters = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    const size_t begin = offset_;
    const size_t letter = begin + 1 < text_.size() ? letters.find(text_[begin + 1]) : std::string_view::npos;
    if (letter != std::string_view::npos) {
      offset_ += 2;
      return static_cast<unsigned char>(meanings[letter]);
    }
    unsigned code = codeUnit();
    if (code >= 0xD800 && code < 0xDC00 && at("\\u")) {
      const unsigned low = codeUnit();
      if (low >= 0xDC00 && low < 0xE000) code = 0x10000 + ((code - 0xD800) << 10U) + (low - 0xDC00);
    }
    if (code == 0 || (code >= 0xD800 && code < 0xE000)) {
      fail({begin, offset_}, "this escape is not a character that settings can hold; remove it");
    }
    return code;
  }

  unsigned codeUnit() {
    constexpr size_t length = 6;
    const std::string_view spelling = text_.substr(offset_, length);
    const char* end = spelling.data() + spelling.size();
    unsigned code = 0;
    if (!at("\\u") || spelling.size() < length || std::from_chars(&spelling[2], end, code, 16).ptr != end) {
      fail({offset_, offset_ + 1}, R"(this backslash starts no valid escape; write \\, or / in a path)");
    }
    offset_ += length;
    return code;
  }

  std::string_view text_;
  size_t offset_ = 0;
  size_t values_ = 0;
};

}  // namespace

const JsonValue* JsonValue::member(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &JsonValue::key);
  return found == items.end() ? nullptr : &*found;
}

Span JsonValue::spanOfPart(Span part) const {
  const auto written = [&](size_t offset) {
    const auto next = std::ranges::upper_bound(escapeEnds, offset, {}, &std::pair<size_t, size_t>::first);
    if (next == escapeEnds.begin()) return span.begin + 1 + offset;
    return std::prev(next)->second + (offset - std::prev(next)->first);
  };
  return {written(part.begin), written(part.end)};
}

JsonTree parseJsonTree(std::string_view text) {
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return {{}, JsonMistake{{nul, nul + 1}, "this is a NUL byte; save the file as text"}};
  }
  try {
    return {Parser(text).document()};
  } catch (JsonMistake& mistake) {
    return {{}, std::move(mistake)};
  }
}

}  // namespace oclsp
