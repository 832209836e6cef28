// Parsing the files of a question, and finding places in them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <clang-c/Index.h>

#include "lsp/language/wire.hpp"

namespace oclsp::language {

/// Disposes of `text`.
std::string take(CXString text);

void visitChildren(CXCursor cursor, const std::function<CXChildVisitResult(CXCursor)>& visit);

/// The hash and the equality of a container of cursors.
struct CursorIdentity {
  size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
  bool operator()(CXCursor left, CXCursor right) const { return clang_equalCursors(left, right) != 0; }
};

/// The files of a question as libclang takes them. They exist only in memory.
class Files {
 public:
  /// The texts must outlive it.
  Files(const std::vector<std::string>& names, const std::vector<std::string>& texts);
  Files(const Files&) = delete;

  unsigned count() const { return unsaved_.size(); }
  CXUnsavedFile* unsaved() { return unsaved_.data(); }
  const char* path(size_t file) const { return paths_[file].c_str(); }
  std::string_view text(size_t file) const { return {unsaved_[file].Contents, unsaved_[file].Length}; }
  std::string_view text(Place place) const {
    return text(place.file).substr(place.begin, place.span().size());
  }
  /// `text` must outlive its use.
  void replace(size_t file, std::string_view text);

  uint32_t deviceHeader() const { return count() - 2; }

 private:
  std::vector<std::string> paths_;
  std::vector<CXUnsavedFile> unsaved_;
};

class Parse {
 public:
  /// `options` are CXTranslationUnit_Flags. Throws std::runtime_error if libclang refuses.
  Parse(const std::vector<std::string>& arguments, Files& files, unsigned options);

  CXTranslationUnit unit() const { return unit_.get(); }
  /// Where the text stands, or for text from the body of a macro where that is invoked. Empty outside the
  /// user's files.
  std::optional<Place> placeOf(CXSourceLocation location);
  std::optional<Place> extentOf(CXCursor cursor);
  /// Where `name` is spelled, which may be in the body of a macro. Empty if it is pasted together.
  std::optional<Place> spellingOf(CXSourceLocation location, std::string_view name, const Files& files);

  /// Where each field lies, if that is known. `describe` works it out for all fields of a record at once.
  std::unordered_map<CXCursor, std::optional<Member>, CursorIdentity, CursorIdentity> members;

 private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
  std::map<std::string, uint32_t, std::less<>> userFiles_;
  std::map<CXFile, std::optional<uint32_t>> known_;
};

}  // namespace oclsp::language
