// What the libclang helper finds by reading a unit.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/symbol.hpp"

namespace oclsp::analysis {

struct PlacedText {
  FileSpan place;
  std::string text;
  OCLSP_SERIALIZED(place, text)
};

struct Lint {
  /// One of `lintCodes`, or the compiler's flag for a warning.
  std::string code;
  FileSpan place;
  std::string message;
  std::vector<PlacedText> notes;
  /// Empty unless there is a safe cure. Each of its edits replaces a place.
  std::string fixTitle;
  std::vector<PlacedText> edits;
  OCLSP_SERIALIZED(code, place, message, notes, fixTitle, edits)
};

struct Lints {
  std::vector<Lint> found;
  OCLSP_SERIALIZED(found)
};

}  // namespace oclsp::analysis
