// Changes that would cure a diagnostic.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/assist/edit.hpp"
#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
class Project;
}

namespace oclsp::assist {

struct Fix {
  std::string title;
  std::string path;
  /// What the edits refer to. Null if the file is yet to be created.
  TextPtr text;
  std::vector<Edit> edits;
  /// It is what the compiler asked for, and no guess.
  bool preferred = false;
};

/// Changes to `file`, whose text the diagnostic is about.
std::vector<Fix> sourceFixes(const Diagnostic& diagnostic, const SourceFile& file);
std::vector<Fix> nameFixes(const Diagnostic& diagnostic, const SourceFile& file, Project& project);

/// Changes to the oclsp.json that applies. `others` are all the diagnostics of the same file.
std::vector<Fix> settingsFixes(const Diagnostic& diagnostic, std::span<const Diagnostic> others,
                               Project& project);

Fix replacementIn(const SourceFile& file, Span span, std::string_view text, bool preferred);

/// What the first quotes after `lead` hold.
std::string_view quotedAfter(std::string_view message, std::string_view lead);
/// The word that follows `lead` in the first of the diagnostic's notes that has it, or empty.
std::string advisedWord(const Diagnostic& diagnostic, std::string_view lead);
/// Whether the compiler says, in any vendor's words, that it does not know the name at the diagnostic.
bool isAboutUnknownName(const Diagnostic& diagnostic);
/// Whether it stands on the name of an `#include`, with its quotes, that was not found.
bool isAboutMissingHeader(const Diagnostic& diagnostic);

}  // namespace oclsp::assist
