#include "lsp/ide/fixes/fixes.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

namespace oclsp::ide {

std::vector<Fix> fixesFor(const Diagnostic& diagnostic, std::span<const Diagnostic> others,
                          Project& project) {
  const SourcePtr file = project.load(diagnostic.location.source).file;
  if (!file || diagnostic.kind == DiagnosticKind::InHeader ||
      !sameText(diagnostic.location.text, file->text()))
    return {};
  std::vector<Fix> fixes = sourceFixes(diagnostic, *file);
  std::ranges::move(nameFixes(diagnostic, *file, project), std::back_inserter(fixes));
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
