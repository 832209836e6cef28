// Decides what to offer at each kind of place.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/assist/suggestions.hpp"
#include "lsp/assist/surroundings.hpp"
#include "lsp/language/completion.hpp"
#include "lsp/source/program.hpp"

namespace oclsp::assist {

/// What is known at the cursor.
struct Situation {
  Surroundings around;
  builtins::Environment environment;
  language::Completions analysis;
  /// The whole file, without its wrapper.
  TextPtr code;
  size_t offset = 0;
  bool takesSnippets = false;
};

/// Whether the user's own names matter at the place.
bool needsAnalysis(Place place);

/// For every place but an include path.
Suggestions suggest(const Situation& situation);

/// The files and folders that can follow the last slash of the typed path, when `unit` reads the file `path`.
Suggestions suggestIncludes(const Surroundings& around, const std::string& path, const Unit& unit,
                            const std::vector<std::string>& roots);

/// For a member. Empty unless it is known to be one of a vector.
std::optional<language::MemberBase> vectorBeforeDot(const Situation& situation);

/// The parts of `suggest`.
void suggestInDirective(const Situation& situation, SuggestionList& list);
void suggestVendorExtensions(const builtins::Environment& environment, SuggestionList& list);
void suggestMembers(const Situation& situation, SuggestionList& list);
Suggestion suggestionFor(const language::Candidate& candidate, Rank rank);

}  // namespace oclsp::assist
