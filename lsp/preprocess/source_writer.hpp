#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/preprocess/source_file.hpp"
#include "lsp/preprocess/source_map.hpp"

namespace oclsp {

/// Writes a generated file and its part of the source map together. The files that it copies from must
/// outlive it, since no text is joined before it finishes.
class SourceWriter {
 public:
  void copy(const SourceFile& file, Span span, std::optional<size_t> inlinedBy);
  /// `text` stands for `span`.
  void replace(const SourceFile& file, Span span, std::string text, std::optional<size_t> inlinedBy);
  /// Text that stands for nothing.
  void insert(std::string text);
  /// Makes sure that what follows starts a line of its own.
  void endLine();

  size_t size() const { return size_; }

  GeneratedFile finish(std::string name) &&;
  /// For text that was written from `file` alone: reuses the text that the same edits gave last time.
  GeneratedFile finishSharing(std::string name, const SourceFile& file) &&;

 private:
  struct Piece {
    std::string_view borrowed;
    std::string owned;

    std::string_view view() const { return owned.empty() ? borrowed : owned; }
  };

  void add(Piece piece, const SourceFile* file, Segment segment);
  TextPtr joined() const;

  std::vector<Piece> pieces_;
  std::vector<Segment> segments_;
  size_t size_ = 0;
};

}  // namespace oclsp
