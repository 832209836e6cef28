#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace oclsp {

/// The text that a host's compiler makes of the strings in one file. Add them in order.
class JoinedStrings {
 public:
  /// `offset` is where the bytes stand in the file.
  void add(std::string_view bytes, size_t offset);
  /// An ordinary literal, with its quotes and escapes.
  void addLiteral(std::string_view literal, size_t offset);
  /// Adds a line break, which is mapped to the byte of the file after the last string added.
  void endLine();

  std::string_view text() const { return text_; }
  /// As long as `file`, with each token at the offset where it begins there, and white space between.
  std::string laidOver(std::string_view file) const;

 private:
  /// Bytes that lie together in the file too.
  struct Run {
    size_t inText = 0;
    size_t inFile = 0;
  };

  size_t fileOffset(size_t textOffset) const;

  std::string text_;
  std::vector<Run> runs_;
};

/// Whether an ordinary literal has its closing quote.
bool isClosedLiteral(std::string_view literal);

}  // namespace oclsp
