#pragma once

#include <string_view>

#include "base/text.hpp"
#include "lsp/syntax/source_id.hpp"

namespace oclsp {

/// A place in one of the user's sources. `span` is in `text`, which is the whole document as it was then.
struct Location {
  SourceId source;
  TextPtr text;
  Span span;

  std::string_view spelling() const { return text->slice(span); }
  /// It counts from 1.
  size_t line() const { return text->lineOf(span.begin) + 1; }
  /// Such as "main.cl:12".
  std::string fileAndLine() const { return std::string(source.name()) + ":" + std::to_string(line()); }
  bool operator==(const Location& other) const { return span == other.span && source == other.source; }
};

}  // namespace oclsp
