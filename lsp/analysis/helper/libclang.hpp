// Thin wrappers around libclang, which parse the input of a request and find places in it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lsp/analysis/helper/clang_functions.hpp"
#include "lsp/analysis/requests.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp::analysis {

/// Disposes of `text`.
std::string take(CXString text);

void visitChildren(CXCursor cursor, const std::function<CXChildVisitResult(CXCursor)>& visit);

/// The hash and the equality of a container of cursors.
struct CursorIdentity {
  size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
  bool operator()(CXCursor left, CXCursor right) const { return clang_equalCursors(left, right) != 0; }
};

/// A source that stands alone, for a test of the library.
ClangInput inputOfSample(std::string source);

/// The input of a request as libclang takes it. The files exist only in memory.
class InputFiles {
 public:
  /// `input` must outlive it.
  explicit InputFiles(const ClangInput& input);
  InputFiles(const InputFiles&) = delete;

  const ClangInput& input() const { return input_; }
  unsigned count() const { return unsaved_.size(); }
  CXUnsavedFile* unsaved() { return unsaved_.data(); }
  const char* path(size_t file) const { return paths_[file].c_str(); }
  std::string_view text(size_t file) const { return {unsaved_[file].Contents, unsaved_[file].Length}; }
  std::string_view text(FileSpan place) const {
    return text(place.file).substr(place.begin, place.span().size());
  }
  const TokenBuffer& tokens(uint32_t file) const {
    return tokens_.try_emplace(file, text(file)).first->second;
  }
  /// `text` must outlive its use.
  void replace(size_t file, std::string_view text);

  uint32_t deviceHeader() const { return count() - 2; }

 private:
  const ClangInput& input_;
  mutable std::map<uint32_t, TokenBuffer> tokens_;
  std::vector<std::string> paths_;
  std::vector<CXUnsavedFile> unsaved_;
};

class ParsedUnit {
 public:
  /// `options` are CXTranslationUnit_Flags, and `warnings` the compiler's flags for those that are wanted.
  /// Throws std::runtime_error if libclang refuses.
  ParsedUnit(InputFiles& files, unsigned options, std::span<const char* const> warnings = {});

  const InputFiles& files() const { return files_; }
  CXTranslationUnit unit() const { return unit_.get(); }
  /// Where the text stands, or for text from the body of a macro where that is invoked. Empty outside the
  /// user's files.
  std::optional<FileSpan> placeOf(CXSourceLocation location);
  std::optional<FileSpan> extentOf(CXCursor cursor);
  /// Where `name` is spelled, which may be in the body of a macro. Empty if it is pasted together.
  std::optional<FileSpan> spellingOf(CXSourceLocation location, std::string_view name);
  /// What the preprocessor skips when it first reads `file`.
  std::vector<FileSpan> skippedIn(uint32_t file);

  /// Where each field lies, if that is known. `describe` works it out for all fields of a record at once.
  std::unordered_map<CXCursor, std::optional<Member>, CursorIdentity, CursorIdentity> members;

 private:
  const InputFiles& files_;
  std::unique_ptr<void, decltype(clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(clang_disposeTranslationUnit)> unit_;
  std::map<std::string, uint32_t, std::less<>> userFiles_;
  std::map<CXFile, std::optional<uint32_t>> known_;
};

/// One for each request. All throw std::runtime_error if libclang refuses the input.
Findings replyTo(const SymbolsRequest& request, InputFiles& files);
Completions replyTo(const CompletionsRequest& request, InputFiles& files);
Digest replyTo(const DigestRequest& request, InputFiles& files);
Records replyTo(const RecordsRequest& request, InputFiles& files);
Lints replyTo(const LintsRequest& request, InputFiles& files);

}  // namespace oclsp::analysis
