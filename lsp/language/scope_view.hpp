// What a file scope still tells at one place in a later text of its unit.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "lsp/language/file_scope.hpp"
#include "lsp/language/skeleton.hpp"

namespace oclsp::language {

class ScopeView {
 public:
  /// `offset` is in the code of `file`, which stands in for the source of that path. Empty if the unit has
  /// other files now, or has changed in a way that may bear on pieces that look the same.
  static std::optional<ScopeView> of(FileScopePtr scope, const std::vector<SourcePtr>& sources,
                                     const SourcePtr& file, size_t offset);

  const FileScopePtr& scope() const { return scope_; }
  const FileScope::Match& file(size_t index) const { return *files_[index]; }
  size_t fileCount() const { return files_.size(); }
  /// The index of the file that the place is in.
  size_t own() const { return own_; }
  size_t offset() const { return offset_; }
  /// The piece that the place is in, or else the place itself.
  Span piece() const;

  /// Nothing has changed but the bodies of functions.
  bool isExact() const;
  /// All symbols of that name, fields too. Empty if an edit may have changed the answer.
  std::optional<std::vector<const Symbol*>> declarationsOf(std::string_view name) const;
  /// `span` of `file` may be in another text of the place's file.
  Skeleton skeletonOf(const SourceFile& file, Span span) const;
  /// What can go from the function at the place, before the place, and change nothing that may stand there.
  std::vector<Span> computationsBefore() const;

 private:
  bool mayBeTypeOrMacro(std::string_view name) const;

  FileScopePtr scope_;
  std::vector<std::shared_ptr<const FileScope::Match>> files_;
  /// Of the pieces that are new or changed, but for those from the place on in its file.
  std::vector<std::string_view> newHeads_;
  size_t own_ = 0;
  size_t offset_ = 0;
};

}  // namespace oclsp::language
