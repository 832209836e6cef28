// The three renderers, and what they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/report/report.hpp"

namespace oclsp {

/// Counted from 1, with columns in characters. The end is exclusive.
struct ShownRange {
  size_t line = 1;
  size_t column = 1;
  size_t endLine = 1;
  size_t endColumn = 1;
};

/// A point is shown as the character, or the line ending, that follows it.
ShownRange shownRange(const Location& location);

/// With the scope, if there is one.
std::string fullMessage(const Diagnostic& diagnostic);

/// The files whose builds gave the diagnostic.
std::vector<std::string> programNames(const Diagnostic& diagnostic, std::string_view folder);

/// Such as "in the build of a.cl, b.cl". Empty if the diagnostic is not in a header or a fragment.
std::string programsPhrase(const Diagnostic& diagnostic, std::string_view folder);

/// Paths below `folder` are given relative to it.
std::string renderText(const Report& report, std::string_view folder, bool colour);
std::string renderJson(const Report& report, std::string_view folder);
std::string renderSarif(const Report& report, std::string_view folder);

}  // namespace oclsp
