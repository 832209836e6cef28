// The three renderers, and what they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/check/batch/report.hpp"

namespace oclsp {

/// Prints it on standard output. `format` is "text", "json" or "sarif". Diagnostics of the kind InHeader are
/// left out, and paths below the working directory are relative to it. As text, an empty report prints
/// nothing.
void printReport(Report report, std::string_view format);
/// What `printReport` would print.
std::string renderReport(Report report, std::string_view format, bool colour);
int exitStatusOf(const Report& report);

/// Counted from 1, with columns in characters. The end is exclusive.
struct ShownRange {
  size_t line = 1;
  size_t column = 1;
  size_t endLine = 1;
  size_t endColumn = 1;
};

/// A point is shown as the character, or the line ending, that follows it.
ShownRange shownRange(const Location& location);

/// With the devices or variants that give it, if not all do.
std::string fullMessage(const Diagnostic& diagnostic);

/// The files whose builds gave the diagnostic.
std::vector<std::string> programNames(const Diagnostic& diagnostic, const Path& folder);

/// Such as "in the build of a.cl, b.cl". Empty if the diagnostic is not in a header or a fragment.
std::string programsPhrase(const Diagnostic& diagnostic, const Path& folder);

/// Paths below `folder` are given relative to it.
std::string renderText(const Report& report, const Path& folder, bool colour);
std::string renderJson(const Report& report, const Path& folder);
std::string renderSarif(const Report& report, const Path& folder);

}  // namespace oclsp
