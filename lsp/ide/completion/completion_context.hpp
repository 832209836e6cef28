// What the parts of completion share.
#pragma once

#include <optional>

#include "lsp/analysis/completion.hpp"
#include "lsp/ide/completion/suggestions.hpp"
#include "lsp/ide/completion/surroundings.hpp"
#include "lsp/ide/cursor.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {

/// What is known at the cursor.
struct CompletionContext {
  SourcePtr file;
  /// In the file's `code()`.
  size_t offset = 0;
  Surroundings around;
  bool takesSnippets = false;
  builtins::Environment environment;
  analysis::Completions analysis;
};

/// The files and folders that can follow the last slash of the typed path.
Suggestions suggestIncludes(Project& project, const Cursor& cursor, const Surroundings& around);
void suggestInDirective(const CompletionContext& context, SuggestionList& list);
void suggestVendorExtensions(const builtins::Environment& environment, SuggestionList& list);
void suggestMembers(const CompletionContext& context, SuggestionList& list);
Suggestion suggestionFor(const analysis::Candidate& candidate, Rank rank);

/// For a cursor after `.`. Empty unless what stands before that is known to be a vector.
std::optional<analysis::MemberBase> vectorBeforeDot(const CompletionContext& context);

}  // namespace oclsp::ide
