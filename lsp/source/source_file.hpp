#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lsp/source/location.hpp"
#include "lsp/source/outline.hpp"

namespace oclsp {

using Replacements = std::map<std::string, std::string>;

/// One version of a file, prepared as its host would pass it on: unwrapped, with words replaced, and without
/// the stray bytes that editors leave. It is made once and shared by all the units that read it.
class SourceFile {
 public:
  /// `path` is empty for text that comes from no file. An `earlier` version only saves time.
  SourceFile(std::string path, TextPtr text, const Replacements& replacements = {},
             const SourceFile* earlier = nullptr);

  const std::string& path() const { return path_; }
  /// As the user sees it.
  const TextPtr& text() const { return text_; }
  /// As the compiler should see it, but for its directives.
  std::string_view code() const { return code_->view(); }
  const TextPtr& codeText() const { return code_; }
  std::string_view code(Span span) const { return code_->slice(span); }
  /// In offsets of `code()`.
  const Outline& outline() const { return outline_; }

  /// A span that begins or ends inside a replacement takes in the whole word that was replaced.
  Location locate(Span codeSpan) const;
  size_t codeOffset(size_t textOffset) const;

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
  struct Replaced {
    Span inText;
    Span inCode;
  };

  void replaceWords(const Replacements& replacements);

  std::string path_;
  TextPtr text_;
  TextPtr code_;
  std::vector<Replaced> replaced_;
  Outline outline_;
  mutable std::string rewrittenKey_;
  mutable TextPtr rewritten_;
};

using SourcePtr = std::shared_ptr<const SourceFile>;

}  // namespace oclsp
