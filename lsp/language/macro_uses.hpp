// What a unit's macros do with a name, told from their definitions in all branches.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "lsp/source/assembly.hpp"

namespace oclsp::language {

using Names = std::set<std::string, std::less<>>;

/// Adds the unit's macros that have one of `words` in their bodies, directly or through other macros.
void addMacrosLeadingTo(Names& words, const Assembly& assembly);

/// Finds where `##` would make something else of a program after a rename. It expands each use of a macro
/// that pastes, before and after, and so sees names that no file spells.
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
