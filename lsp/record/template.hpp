// Recognises a file in which the host has put its own text for some words.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/host/placeholders.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

std::vector<TokenRef> tokensOf(const TokenBuffer& buffer);

/// A file's tokens, of which some may stand for something else: its placeholders, and the words that look
/// like one, which are those without a lower-case letter, `__word__` and `$word`.
class Template {
 public:
  /// The tokens point into the text of `file`. Both must outlive this.
  Template(const TemplateText& file, std::span<const TokenRef> tokens);

  struct TemplateMatch {
    /// How many tokens of the source it covers.
    size_t length = 0;
    std::map<std::string, std::string> replacements;
  };

  /// Empty unless `source` begins with this file, with text on one line for each placeholder, and the same
  /// for each use of a name.
  std::optional<TemplateMatch> fillFrom(std::span<const TokenRef> source) const;

 private:
  /// One token, or those that placeholders run through, as in `scale_{T}`.
  struct TokenGroup {
    std::span<const TokenRef> tokens;
    std::span<const Placeholder> placeholders;
    std::string_view spelling;
    bool mayDiffer = false;
  };
  class FilledValues;

  /// How many tokens at the start of `source` stand for the part before `rest`.
  static std::optional<size_t> lengthOfValue(std::span<const TokenGroup> rest,
                                             std::span<const TokenRef> source);

  std::vector<TokenGroup> parts_;
};

}  // namespace oclsp
