// Finds the name at a place, also in a survey of the text before the latest keystrokes.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lsp/language/scope_view.hpp"
#include "lsp/language/survey.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp::language {

struct NameAt {
  /// The one that holds the symbol.
  SurveyPtr survey;
  /// Null if none of the user's names is there.
  const Symbol* symbol = nullptr;
  /// In the text that was asked about.
  Span span;
  /// Of a macro that is expanded there.
  std::optional<std::string> expansion;
};

/// `offset` is in the surveyed text of `path`.
NameAt nameIn(const SurveyPtr& survey, const std::string& path, size_t offset);

/// `now` is a file of which `survey` covers that span of the code, or a later text of it. `viewThere` is
/// called only if the function at `offset` was edited. Empty if it takes libclang to tell what the name means
/// now.
std::optional<NameAt> lookUpName(const SurveyPtr& survey, Span covered, const SourceFile& now, size_t offset,
                                 const std::function<std::optional<ScopeView>()>& viewThere);

}  // namespace oclsp::language
