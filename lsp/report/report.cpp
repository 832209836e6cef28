#include "lsp/report/report.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/report/formats.hpp"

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

std::vector<std::string> programNames(const Diagnostic& diagnostic, std::string_view folder) {
  std::vector<std::string> names;
  names.reserve(diagnostic.programs.size());
  for (const std::string& path : diagnostic.programs) names.push_back(displayPath(path, folder));
  return names;
}

std::string programsPhrase(const Diagnostic& diagnostic, std::string_view folder) {
  constexpr size_t mostNamed = 3;
  const std::string& path = diagnostic.location.path;
  if (diagnostic.programs.empty() || path.empty() || std::ranges::count(diagnostic.programs, path) > 0)
    return {};
  std::vector<std::string> names = programNames(diagnostic, folder);
  const size_t all = names.size();
  names.resize(std::min(all, mostNamed));
  return fmt::format("in the build{} of {}{}", all == 1 ? "" : "s", join(names, ", "),
                     all > mostNamed ? fmt::format(" and {} more", all - mostNamed) : "");
}

ReportFormat reportFormatNamed(std::string_view name) {
  return name == "json" ? ReportFormat::Json : name == "sarif" ? ReportFormat::Sarif : ReportFormat::Text;
}

std::string renderReport(const Report& report, ReportFormat format, bool colour) {
  Report shown = report;
  std::erase_if(shown.diagnostics,
                [](const Diagnostic& each) { return each.kind == DiagnosticKind::InHeader; });
  for (Diagnostic& diagnostic : shown.diagnostics) {
    if (diagnostic.pointsBehind) diagnostic.location.span.begin = diagnostic.location.span.end;
  }
  const std::string folder = workingDirectory();
  if (format == ReportFormat::Json) return renderJson(shown, folder);
  if (format == ReportFormat::Sarif) return renderSarif(shown, folder);
  return renderText(shown, folder, colour);
}

}  // namespace oclsp
