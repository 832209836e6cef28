// What completion offers, and in which order.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::ide {

enum class SuggestionKind {
  Word,
  Function,
  Field,
  Variable,
  Type,
  Extension,
  Attribute,
  Enum,
  Keyword,
  Snippet,
  File,
  Folder,
  Enumerator,
  Constant,
  Struct,
};

/// The likeliest come first.
enum class Rank { Expected, OfExpectedType, Local, Own, Standard, Unlikely, Rare };

struct Suggestion {
  std::string label;
  SuggestionKind kind = SuggestionKind::Word;
  Rank rank = Rank::Standard;
  /// Orders those of one rank, before their labels do.
  unsigned order = 0;
  /// A type or a signature.
  std::string detail;
  /// Plain text.
  std::string documentation;
  /// Set if the catalog documents it.
  const builtins::Builtin* builtin = nullptr;
  /// What is inserted, if that is not the label. For a snippet it has tab stops.
  std::string insertion;
  /// The text that it replaces. If this is empty, the editor replaces the word at the cursor.
  std::optional<Span> replaced;
};

struct Suggestions {
  std::vector<Suggestion> items;
  /// Further typing may bring up suggestions that are not in this list.
  bool incomplete = false;
};

/// Gathers the suggestions that fit what was typed, one for each label.
class SuggestionList {
 public:
  explicit SuggestionList(std::string typed) : typed_(std::move(typed)) {}

  /// Each typed letter must follow the one before it or begin a part of the name, in any case: "ggi" and
  /// "global_id" both fit `get_global_id`.
  bool fits(std::string_view label) const;
  /// Of two with one label the first stays. Snippets do not count as having the label of a word.
  void add(Suggestion suggestion);
  void add(const builtins::Builtin& builtin, Rank rank, unsigned order = 0);
  void markIncomplete() { gathered_.incomplete = true; }

  /// Sorted, and cut to a size that an editor takes in without delay.
  Suggestions take();

 private:
  std::string typed_;
  std::unordered_set<std::string> labels_;
  Suggestions gathered_;
};

}  // namespace oclsp::ide
