#include "lsp/cli/report/formats.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/os/console.hpp"
#include "base/strings.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/cli/command.hpp"

namespace oclsp {

ShownRange shownRange(const Location& location) {
  if (!location.text) return {};
  const LineColumn begin = location.text->positionOf(location.span.begin, ColumnUnit::CodePoint);
  LineColumn end = location.text->positionOf(location.span.end, ColumnUnit::CodePoint);
  if (end == begin && location.span.begin < location.text->size()) ++end.column;
  return {begin.line + 1, begin.column + 1, end.line + 1, end.column + 1};
}

std::string fullMessage(const Diagnostic& diagnostic) {
  return diagnostic.scope.empty() ? diagnostic.message : diagnostic.message + " [" + diagnostic.scope + "]";
}

std::vector<std::string> programNames(const Diagnostic& diagnostic, const Path& folder) {
  return collect(diagnostic.programs, [&](const SourceId& unit) { return unit.displayFrom(folder); });
}

std::string programsPhrase(const Diagnostic& diagnostic, const Path& folder) {
  constexpr size_t mostNamed = 3;
  const SourceId source = diagnostic.location.source.document();
  if (diagnostic.programs.empty() || source.empty() || std::ranges::count(diagnostic.programs, source) > 0)
    return {};
  const std::vector<std::string> names = programNames(diagnostic, folder);
  return fmt::format("in the build{} of {}", names.size() == 1 ? "" : "s", shortList(names, mostNamed));
}

std::string renderReport(Report report, std::string_view format, bool colour) {
  std::erase_if(report.diagnostics,
                [](const Diagnostic& each) { return each.kind == DiagnosticKind::InHeader; });
  for (Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.pointsBehind) diagnostic.location.span.begin = diagnostic.location.span.end;
  }
  const Path folder = workingDirectory();
  return format == "json"    ? renderJson(report, folder)
         : format == "sarif" ? renderSarif(report, folder)
                             : renderText(report, folder, colour);
}

void printReport(Report report, std::string_view format) {
  print(Stream::Output, renderReport(std::move(report), format, usesColour(Stream::Output)));
}

int exitStatusOf(const Report& report) {
  if (!report.complete) return exit_status::couldNotCheck;
  return hasErrors(report.diagnostics) ? exit_status::sourceErrors : exit_status::clean;
}

}  // namespace oclsp
