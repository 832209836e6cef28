// What a unit's macros do with a name, told from their definitions in all branches.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lsp/source/assembly.hpp"

namespace oclsp::language {

using Names = std::set<std::string, std::less<>>;

/// Which words the body of each macro has, `#` and `##` among them. It must not outlive the assembly.
class MacroGraph {
 public:
  explicit MacroGraph(const Assembly& assembly);

  /// Adds the macros that have one of `words` in their bodies, directly or through other macros.
  void addMacrosLeadingTo(Names& words) const { addReached(words, usersOf_); }
  /// Adds what the bodies of the macros among `words` have, directly or through other macros.
  void addWordsReachedFrom(Names& words) const { addReached(words, bodyOf_); }

 private:
  using Edges = std::unordered_map<std::string_view, std::vector<std::string_view>>;

  /// `head` reads the macro's name and parameters, and `body` what follows them if that stands apart.
  void add(std::string_view head, std::string_view body);
  static void addReached(Names& words, const Edges& edges);

  Edges usersOf_;
  Edges bodyOf_;
};

/// Finds where `##` would make something else of a program after a rename. It expands each use of a macro
/// that pastes, before and after, and so sees names that no file spells, even in code that
/// the compiler skips.
class PasteCheck {
 public:
  /// A path and an offset in its text.
  using IsRenamed = std::function<bool(const std::string&, size_t)>;

  PasteCheck(std::string name, std::string newName, IsRenamed isRenamed)
      : name_(std::move(name)), newName_(std::move(newName)), isRenamed_(std::move(isRenamed)) {}

  /// A sentence for the user, or nothing. Files that an earlier call has read are passed over. If the symbol
  /// `isGlobal`, any name of its spelling that a macro makes is taken to mean it. Otherwise only files that
  /// spell the name are read.
  std::string objectionIn(const Assembly& assembly, bool isGlobal);

 private:
  class Expansions;

  std::string name_;
  std::string newName_;
  IsRenamed isRenamed_;
  Names readFiles_;
};

}  // namespace oclsp::language
