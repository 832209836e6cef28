// Finds the name at a place, also in a survey of the text before the latest keystrokes.
#pragma once

#include <optional>
#include <string>

#include "lsp/language/survey.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp::language {

struct NameAt {
  SurveyPtr survey;
  /// Null if none of the user's names is there.
  const Use* use = nullptr;
  /// In the text that was asked about.
  Span span;
};

/// `now` is the surveyed file, or a later text of it. Empty if the edits between may have changed what the
/// name at `offset` means.
std::optional<NameAt> lookUpName(const SurveyPtr& survey, const SourceFile& now, size_t offset);

}  // namespace oclsp::language
