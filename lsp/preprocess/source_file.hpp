#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "lsp/host/host_facts.hpp"
#include "lsp/host/wrappers.hpp"
#include "lsp/syntax/location.hpp"
#include "lsp/syntax/outline.hpp"

namespace oclsp {

using Replacements = std::map<std::string, std::string>;

/// Text that the compiler sees in place of a span.
struct Substitution {
  Span span;
  std::string text;
};

/// One version of a source, as its host would pass it to the compiler: unwrapped, with words replaced, and
/// without the stray bytes that editors leave. It is made once and shared by all the units that read it.
class SourceFile {
 public:
  /// `id` is empty for generated text. Without a `string` of the host's, the source is the whole of `text`.
  SourceFile(SourceId id, TextPtr text, const Replacements& replacements = {},
             HostStringPtr string = nullptr);

  const SourceId& id() const { return id_; }
  /// The whole document, as the user sees it.
  const TextPtr& text() const { return text_; }
  /// What the compiler gets, before `#include` and `#line` directives are rewritten.
  std::string_view code() const { return code_->view(); }
  const TextPtr& codeText() const { return code_; }
  std::string_view code(Span span) const { return code_->slice(span); }
  /// In offsets of `code()`.
  const Outline& outline() const { return outline_; }
  /// The tokens of `code()`. They take several times the memory of the text, and most headers need only their
  /// outline, so a file holds on to them only from the first call.
  const TokenBuffer& tokens() const;
  /// Set if the document wraps its code in a string of the host's. In offsets of `text()`.
  const std::optional<Wrapping>& wrapping() const { return wrapping_; }
  /// Null unless it is a region of host code. Its fields have the values that the replacements give them.
  const HostStringPtr& hostString() const { return string_; }
  /// Where one of that string's pieces is in `code()`.
  Span codeOfPiece(size_t index) const;

  /// Where a span of `code()` is in `text()`. If it begins or ends inside a substitution, it is widened to
  /// all the text that was replaced.
  Location locate(Span span) const;
  /// Where an offset in `text()` is in `code()`. One between a region's pieces gives the end of the one
  /// before.
  size_t codeOffset(size_t offset) const;

  /// Returns the text that `make` gave for the same `key` last time, so that a header that has not changed is
  /// neither copied nor sent again.
  template <typename Make>
  TextPtr rewritten(const std::string& key, Make make) const {
    if (!rewritten_ || key != rewrittenKey_) {
      rewritten_ = make();
      rewrittenKey_ = key;
    }
    return rewritten_;
  }

 private:
  /// One substitution, before and after it was made. The text between two of them is copied.
  struct Replaced {
    Span before;
    Span after;
  };

  void joinPieces(const Replacements& replacements);
  /// Applies them to `code_`.
  void substitute(const std::vector<Substitution>& substitutions);
  /// These two go between the joined pieces, or else the text, and `code()`.
  size_t afterSubstitutions(size_t offset) const;
  Span beforeSubstitutions(Span span) const;

  SourceId id_;
  TextPtr text_;
  TextPtr code_;
  HostStringPtr string_;
  /// Where each of its pieces begins once they are joined, and then where the last ends.
  std::vector<size_t> pieceStarts_;
  /// The indexes of the pieces that take room in `text_`, in the order of that.
  std::vector<size_t> piecesInText_;
  std::vector<Replaced> replaced_;
  std::optional<Wrapping> wrapping_;
  Outline outline_;
  mutable std::once_flag lexed_;
  mutable std::shared_ptr<const TokenBuffer> tokens_;
  mutable std::string rewrittenKey_;
  mutable TextPtr rewritten_;
};

using SourcePtr = std::shared_ptr<const SourceFile>;

}  // namespace oclsp
