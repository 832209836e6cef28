// JSON as people write it, with comments and trailing commas. Unlike nlohmann's, each value knows its place.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace oclsp {

enum class JsonType { Null, Boolean, Number, String, Array, Object };

struct JsonValue {
  JsonType type = JsonType::Null;
  Span span;
  /// A string's decoded content, or the spelling of another scalar.
  std::string text;
  /// Set on the members of an object.
  std::string key;
  Span keySpan;
  /// The elements or members, in the order written and with any repeated keys.
  std::vector<JsonValue> items;
  /// For each escape in a string, the offsets just after it in `text` and in the document.
  std::vector<std::pair<size_t, size_t>> escapeEnds;

  const JsonValue* member(std::string_view name) const;
  /// Where a part of a string's `text` is written in the document.
  Span spanOfPart(Span part) const;
};

struct JsonMistake {
  Span span;
  std::string message;
};

struct JsonTree {
  /// Of type Null after a mistake. A document with nothing but comments is an empty object.
  JsonValue root;
  std::optional<JsonMistake> mistake;
};

JsonTree parseJsonTree(std::string_view text);

}  // namespace oclsp
