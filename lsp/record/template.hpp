// Recognises a file in which the host has put its own text for some words.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/source/lexer.hpp"

namespace oclsp {

/// Without comments.
std::vector<Token> tokensOf(std::string_view text);

/// A file's tokens, of which those that look like placeholders may stand for something else: words without a
/// lower-case letter, `__word__`, `$word`, `${word}`, `%(word)s`, `@word@` and `{{word}}`.
class Template {
 public:
  /// The tokens point into `text`, which must outlive this.
  Template(std::string_view text, std::span<const Token> tokens);

  struct Filled {
    /// How many tokens of the source it covers.
    size_t length = 0;
    std::map<std::string, std::string> replacements;
  };

  /// Empty unless `source` begins with this file, with the same text on one line for each use of a word.
  std::optional<Filled> fillFrom(std::span<const Token> source) const;

 private:
  struct Part {
    std::string_view spelling;
    bool isPlaceholder = false;
  };

  /// How many tokens at the start of `source` stand for the placeholder before `rest`.
  static std::optional<size_t> lengthOfValue(std::span<const Part> rest, std::span<const Token> source);

  std::vector<Part> parts_;
};

}  // namespace oclsp
