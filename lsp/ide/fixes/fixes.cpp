#include "lsp/ide/fixes/fixes.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "lsp/ide/host_code.hpp"

namespace oclsp::ide {
namespace {

std::vector<Fix> textFixes(const Diagnostic& diagnostic, const SourceFile& file, Project& project) {
  if (diagnostic.kind == DiagnosticKind::Lint) {
    if (!diagnostic.cure) return {};
    Fix fix{diagnostic.cure->title, file.id(), file.text()};
    for (const auto& [span, text] : diagnostic.cure->replacements) fix.edits.push_back({span, text});
    return {fix};
  }
  std::vector<Fix> fixes = sourceFixes(diagnostic, file);
  std::ranges::move(nameFixes(diagnostic, file, project), std::back_inserter(fixes));
  return fixes;
}

/// Mends the string's code as if it were a file, and then writes each change into its literal.
std::vector<Fix> fixesInLiterals(Diagnostic diagnostic, const SourceFile& region, Project& project) {
  const SourceFile plain(region.id(), region.codeText());
  const auto moveIntoCode = [&](Location& at) {
    if (at.source != region.id()) return;
    const size_t begin = region.codeOffset(at.span.begin);
    at = {at.source, plain.text(), {begin, std::max(begin, region.codeOffset(at.span.end))}};
  };
  moveIntoCode(diagnostic.location);
  for (Note& note : diagnostic.notes) {
    if (note.location) moveIntoCode(*note.location);
  }
  for (size_t index = 0; diagnostic.cure && index < diagnostic.cure->replacements.size(); ++index) {
    Span& span = diagnostic.cure->replacements[index].first;
    span = {region.codeOffset(span.begin), region.codeOffset(span.end)};
  }
  std::vector<Fix> fixes;
  for (Fix& fix : textFixes(diagnostic, plain, project)) {
    std::vector<Edit> edits;
    for (const Edit& edit : fix.edits) {
      if (std::optional<Edit> written = editInLiteral(region, edit)) edits.push_back(std::move(*written));
    }
    if (edits.size() == fix.edits.size())
      fixes.push_back({std::move(fix.title), region.id(), region.text(), std::move(edits), fix.preferred});
  }
  return fixes;
}

}  // namespace

std::vector<Fix> fixesFor(const Diagnostic& diagnostic, std::span<const Diagnostic> others,
                          Project& project) {
  const SourcePtr file = project.load(diagnostic.location.source).file;
  if (!file || diagnostic.kind == DiagnosticKind::InHeader ||
      !sameText(diagnostic.location.text, file->text()))
    return {};
  if (diagnostic.kind == DiagnosticKind::Launch) {
    const std::string_view nearest = quotedAfter(diagnostic.message, "did you mean ");
    return nearest.empty() ? std::vector<Fix>()
                           : std::vector{replacementIn(*file, diagnostic.location.span, nearest, false)};
  }
  std::vector<Fix> fixes = file->hostString() ? fixesInLiterals(diagnostic, *file, project)
                                              : textFixes(diagnostic, *file, project);
  if (diagnostic.kind == DiagnosticKind::Lint) return fixes;
  std::ranges::move(settingsFixes(diagnostic, others, project), std::back_inserter(fixes));
  // Editors apply a preferred fix without asking.
  bool hasPreferred = false;
  for (Fix& fix : fixes) fix.preferred = fix.preferred && !std::exchange(hasPreferred, true);
  return fixes;
}

Fix replacementIn(const SourceFile& file, Span span, std::string_view text, bool preferred) {
  std::string title = fmt::format("Change '{}' to '{}'", file.text()->slice(span), text);
  return {std::move(title), file.id(), file.text(), {{span, std::string(text)}}, preferred};
}

}  // namespace oclsp::ide
