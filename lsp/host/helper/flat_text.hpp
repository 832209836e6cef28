// A string's pieces together with the text that they make, so that it can be searched and edited.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/host/host_facts.hpp"

namespace oclsp::host {

class FlatText {
 public:
  /// What an open field reads as. The lexer takes it for a part of a name.
  static constexpr char openMark = '$';

  explicit FlatText(std::string_view file) : file_(file) {}

  void add(const StringPiece& piece);
  void add(const FlatText& other);
  /// Text that is in no literal. It is placed at `offset` of the file.
  void addGenerated(std::string text, size_t offset);

  std::string_view file() const { return file_; }
  std::string_view text() const { return text_; }
  const std::vector<StringPiece>& pieces() const { return pieces_; }
  size_t startOf(size_t piece) const { return starts_[piece]; }
  /// The piece that makes the byte at `offset` of `text()`.
  const StringPiece& pieceAt(size_t offset) const { return pieces_[indexAt(offset)]; }
  /// Where a part of `text()`, which is not empty, is written in the file.
  Span spanInFile(Span span) const;
  bool has(PieceKind kind) const;
  bool isConstant() const;

 private:
  friend class TextEditor;

  size_t indexAt(size_t offset) const;

  std::string_view file_;
  std::vector<StringPiece> pieces_;
  std::vector<size_t> starts_;
  std::string text_;
};

/// Makes one text from another, from front to back.
class TextEditor {
 public:
  /// `original` must outlive it.
  explicit TextEditor(const FlatText& original) : original_(original), result_(original.file()) {}

  /// Copies up to `span`, and leaves that out. What is then added to the result takes its place.
  FlatText& cut(Span span);
  FlatText finish() &&;

  /// Is set in every literal that is copied.
  bool Quoting::* flag = nullptr;

 private:
  void advance(size_t end, bool copies);

  const FlatText& original_;
  FlatText result_;
  size_t piece_ = 0;
  size_t offset_ = 0;
};

}  // namespace oclsp::host
