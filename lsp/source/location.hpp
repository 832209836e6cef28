#pragma once

#include <string>

#include "base/text.hpp"

namespace oclsp {

/// A place in one of the user's files, together with the text that the file had then.
struct Location {
  std::string path;
  TextPtr text;
  Span span;

  std::string_view spelling() const { return text->slice(span); }
  bool operator==(const Location& other) const { return span == other.span && path == other.path; }
};

}  // namespace oclsp
