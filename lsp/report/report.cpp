#include "lsp/report/report.hpp"

#include "base/paths.hpp"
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
