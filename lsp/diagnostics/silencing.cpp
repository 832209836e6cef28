#include "lsp/diagnostics/silencing.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// It goes by the text alone, so that it serves in a comment of any host language too.
bool ignores(std::string_view line, std::string_view code) {
  const size_t mark = line.find("oclsp:");
  if (mark == npos) return false;
  const std::string rest =
      replaceAll(replaceAll(replaceAll(line.substr(mark + 6), ",", " "), "\t", " "), "\\", " ");
  const std::string words = replaceAll(trim(rest), "*/", " ");
  const std::vector<std::string_view> all = split(words, ' ');
  return !all.empty() && all.front() == "ignore" && std::ranges::count(all, code) > 0;
}

bool hasComment(const Diagnostic& diagnostic) {
  const Text& text = *diagnostic.location.text;
  const size_t line = text.lineOf(diagnostic.location.span.begin);
  return ignores(text.slice(text.lineSpan(line)), diagnostic.code) ||
         (line > 0 && ignores(text.slice(text.lineSpan(line - 1)), diagnostic.code));
}

}  // namespace

void dropSilenced(std::vector<Diagnostic>& diagnostics, const LintSettings& settings) {
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    return (each.kind == DiagnosticKind::Lint || each.kind == DiagnosticKind::Launch) &&
           (!settings.wants(each.code) || hasComment(each));
  });
}

}  // namespace oclsp
