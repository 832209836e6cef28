// What a unit's macros do with a name, judging by their definitions in all branches.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lsp/analysis/words.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp::analysis {

using Names = std::set<std::string, std::less<>>;

/// Whether the text has one of `names`, even in a string or comment. The time does not grow with their
/// number.
bool hasWordAmong(std::string_view text, const Names& names);

/// Which words the body of each macro has, `#` and `##` among them. It must not outlive the unit.
class MacroGraph {
 public:
  explicit MacroGraph(const PreparedUnit& prepared);

  /// Adds the macros that have one of `words` in their bodies, directly or through other macros.
  void addMacrosLeadingTo(Names& words) const { addReached(words, usersOf_); }
  /// Adds what the bodies of the macros among `words` have, directly or through other macros.
  void addWordsReachedFrom(Names& words) const { addReached(words, bodyOf_); }

 private:
  using Edges = std::unordered_map<std::string_view, std::vector<std::string_view>>;

  void add(const MacroParts& macro, TokenRange body);
  static void addReached(Names& words, const Edges& edges);

  Edges usersOf_;
  Edges bodyOf_;
};

/// Finds the places where token pasting would give different code after a rename. It expands each use of a
/// pasting macro before and after, and so sees names that no file spells, even in skipped code.
class PasteCheck {
 public:
  /// Takes a source and an offset in its text.
  using IsRenamed = std::function<bool(const SourceId&, size_t)>;

  PasteCheck(std::string name, std::string newName, IsRenamed isRenamed)
      : name_(std::move(name)), newName_(std::move(newName)), isRenamed_(std::move(isRenamed)) {}

  /// A sentence for the user, or nothing. Files that an earlier call has read are skipped. If the symbol
  /// `isGlobal`, any name of its spelling that a macro makes is taken to mean it. Otherwise only files that
  /// spell the name are read.
  std::string objectionIn(const PreparedUnit& prepared, bool isGlobal);

 private:
  class Expansions;

  std::string name_;
  std::string newName_;
  IsRenamed isRenamed_;
  std::set<SourceId> readFiles_;
};

}  // namespace oclsp::analysis
