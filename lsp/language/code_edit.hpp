// How far the difference between two texts of a file reaches.
#pragma once

#include <optional>

#include "lsp/source/source_file.hpp"

namespace oclsp::language {

/// Offsets are in the files' code. They must outlive it.
class CodeEdit {
 public:
  CodeEdit(const SourceFile& before, const SourceFile& now);

  /// The one function whose body holds the edit, if the text after it is read as it was. Else both are null.
  const FunctionShape* oldFunction() const { return oldFunction_; }
  const FunctionShape* newFunction() const { return newFunction_; }
  /// In the old code: the edited statements, or else all between the functions that the edit spares.
  Span surroundings() const { return surroundings_; }

  /// Whether a span of the new code meets the surroundings.
  bool touches(Span span) const;
  /// Whether declarations or directives before `offset` of the new code may have changed.
  bool reaches(size_t offset) const;
  /// Where an untouched offset of the new code was.
  size_t oldOffset(size_t offset) const;
  /// Whether the declaration at `extent` of the old code still has the comment that it had.
  bool keepsCommentOn(Span extent) const;

 private:
  const SourceFile& before_;
  const SourceFile& now_;
  TextChange change_;
  const FunctionShape* oldFunction_ = nullptr;
  const FunctionShape* newFunction_ = nullptr;
  Span surroundings_;
};

}  // namespace oclsp::language
