// Changes that would cure a diagnostic.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/diagnostics/messages.hpp"
#include "lsp/ide/edit.hpp"
#include "lsp/preprocess/source_file.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {

struct Fix {
  std::string title;
  SourceId source;
  /// What the edits refer to. Null if the file is yet to be created.
  TextPtr text;
  std::vector<Edit> edits;
  /// It is what the compiler asked for, and no guess.
  bool preferred = false;
};

/// All fixes for a diagnostic, of which one at most is preferred. `others` are all the diagnostics of its
/// file.
std::vector<Fix> fixesFor(const Diagnostic& diagnostic, std::span<const Diagnostic> others, Project& project);

// The parts of `fixesFor`.

/// Changes to `file`, whose text the diagnostic is about.
std::vector<Fix> sourceFixes(const Diagnostic& diagnostic, const SourceFile& file);
std::vector<Fix> nameFixes(const Diagnostic& diagnostic, const SourceFile& file, Project& project);

/// Changes to the oclsp.json that applies.
std::vector<Fix> settingsFixes(const Diagnostic& diagnostic, std::span<const Diagnostic> others,
                               Project& project);

/// Writes down how the source's program was inferred to be built. Empty if it was not, or if that adds
/// nothing.
std::optional<Fix> entryFix(const SourceId& source, Project& project);

Fix replacementIn(const SourceFile& file, Span span, std::string_view text, bool preferred);

}  // namespace oclsp::ide
