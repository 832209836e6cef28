// All the tokens of one text, with its brackets paired and its directives found.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "lsp/syntax/directive.hpp"
#include "lsp/syntax/lexer.hpp"

namespace oclsp {

class TokenBuffer;
class TokenRange;

/// A token of a buffer, from which its neighbours can be reached. Where there is no such token, the result is
/// of kind `End` and false, and so is every step from there. The buffer must outlive it.
class TokenRef : public Token {
 public:
  TokenRef() { startsLine = true; }

  explicit operator bool() const { return kind != TokenKind::End; }
  bool operator==(const TokenRef& other) const {
    return kind == other.kind && (!*this || span == other.span);
  }
  bool inDirective() const;
  /// The `#` of a directive.
  bool startsDirective() const { return startsLine && is("#"); }

  /// From code these skip directives, and from a token of a directive they stay inside it.
  TokenRef next() const;
  TokenRef previous() const;
  /// The other bracket of a pair. None for a bracket that is left unpaired, or for any other token.
  TokenRef partner() const;
  /// The innermost bracket that is open here, which may never be closed. A pair does not enclose itself.
  TokenRef enclosing() const;
  /// As `next`, but an opening bracket is skipped together with all of `inside()` and its partner.
  TokenRef nextSibling() const;

  /// What an opening bracket holds. One that is never closed holds all up to the end of the bracket,
  /// directive or text around it.
  TokenRange inside() const;
  /// `inside()` split at its own commas. `()` has no arguments, and `(a,)` has an empty second one.
  std::vector<TokenRange> arguments() const;

 private:
  friend class TokenBuffer;
  friend class TokenRange;

  const TokenBuffer* buffer_ = nullptr;
  uint32_t index_ = 0;
};

/// Consecutive tokens of a buffer, with those of any directives among them.
class TokenRange {
 public:
  class Iterator {
   public:
    using value_type = TokenRef;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(const TokenBuffer* buffer, uint32_t index) : buffer_(buffer), index_(index) {}
    TokenRef operator*() const;
    Iterator& operator++() {
      ++index_;
      return *this;
    }
    Iterator operator++(int) { return {buffer_, index_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    const TokenBuffer* buffer_ = nullptr;
    uint32_t index_ = 0;
  };

  TokenRange() = default;
  TokenRange(const TokenBuffer* buffer, uint32_t begin, uint32_t end)
      : buffer_(buffer), begin_(begin), end_(std::max(begin, end)) {}

  Iterator begin() const { return {buffer_, begin_}; }
  Iterator end() const { return {buffer_, end_}; }
  size_t size() const { return end_ - begin_; }
  bool empty() const { return begin_ == end_; }
  /// None if `index` is out of range.
  TokenRef operator[](size_t index) const;
  TokenRef front() const { return (*this)[0]; }
  TokenRef back() const { return (*this)[size() - 1]; }
  /// Without its first `count` tokens.
  TokenRange dropFront(size_t count) const {
    return {buffer_, static_cast<uint32_t>(begin_ + std::min(count, size())), end_};
  }
  /// From the first token to the last. An empty range has an empty span, at the token that follows it.
  Span span() const;
  bool hasAnyOf(std::initializer_list<std::string_view> spellings) const;
  std::vector<Token> toVector() const;

 private:
  const TokenBuffer* buffer_ = nullptr;
  uint32_t begin_ = 0;
  uint32_t end_ = 0;
};

/// Immutable, built in linear time from any bytes, and safe to read from several threads. Comments are kept
/// apart from the tokens. Lookups by offset take logarithmic time.
///
/// Brackets are paired so that a mistake stays local:
/// - A `}` closes the innermost `{`, and leaves any `(` or `[` that is still open inside it unpaired. A `)`
/// or
///   `]` does likewise, but never closes a bracket outside the innermost `{`.
/// - The brackets of a directive pair only with each other.
/// - Each branch of a conditional starts with the brackets that were open at its `#if`. The text after
///   `#endif` continues from the last branch, unless that is an `#if 0`. If several branches each open a
///   bracket that is closed after `#endif`, all have that partner, and its own partner is the last of them.
class TokenBuffer {
 public:
  /// For a short string, such as the body of a macro. `text` must outlive the buffer.
  explicit TokenBuffer(std::string_view text, LexerMode mode = LexerMode::OpenCl);
  /// The buffer that all users of `text` share. It keeps the text alive. The last few, unless they are huge,
  /// are kept even when nobody holds them, so that a series of requests about one document lexes it once.
  static std::shared_ptr<const TokenBuffer> of(const TextPtr& text);

  std::string_view text() const { return text_; }
  TokenRange all() const { return {this, 0, size()}; }
  /// The tokens that begin in `span`.
  TokenRange in(Span span) const { return {this, firstFrom(span.begin), firstFrom(span.end)}; }

  /// The token that contains `offset`.
  TokenRef at(size_t offset) const;
  /// As `at`, but an identifier that ends at `offset` is preferred to punctuation and to no token.
  TokenRef atCursor(size_t offset) const;
  /// The last token that ends at or before `offset`, whether in code or in a directive.
  TokenRef before(size_t offset) const;
  /// The first token that begins at or after `offset`, whether in code or in a directive.
  TokenRef after(size_t offset) const { return token(firstFrom(offset)); }
  /// As `before` and `after`, but they skip directives.
  TokenRef codeBefore(size_t offset) const;
  TokenRef codeAfter(size_t offset) const { return token(skipDirectives(firstFrom(offset))); }

  std::span<const Span> comments() const { return comments_; }
  /// The comment that contains `offset`, or null.
  const Span* commentAt(size_t offset) const;

  /// All of them, in order.
  std::span<const Directive> directives() const { return directives_; }
  /// The directive whose span contains `offset` or ends there, or null.
  const Directive* directiveAt(size_t offset) const;
  /// The tokens after the `#`: the directive's name, and then its operand.
  TokenRange wordsOf(const Directive& directive) const { return in(directive.span).dropFront(1); }
  /// The `#if`, `#elif` or `#else` of the innermost branch that holds `offset`, or null. The directives of a
  /// conditional lie outside its branches.
  const Directive* branchAround(size_t offset) const;
  /// The next and the previous `#if`, `#elif`, `#else` or `#endif` of the same conditional, or null.
  const Directive* nextBranch(const Directive& directive) const;
  const Directive* previousBranch(const Directive& directive) const;

 private:
  friend class TokenRef;
  friend class TokenRange;
  class Builder;

  static constexpr uint32_t none = (1U << 28U) - 1;

  struct PackedToken {
    uint32_t begin;
    uint32_t end;
    uint32_t enclosing : 28;
    uint32_t kind : 3;
    uint32_t inDirective : 1;
    /// For an opening bracket, the token at which its contents end. For a closing one, its partner.
    uint32_t link : 28;
    uint32_t paired : 1;
    uint32_t startsLine : 1;
    uint32_t followsSpace : 1;
    uint32_t isDigraph : 1;
  };

  /// Indexes of directives.
  struct BranchLinks {
    uint32_t previous = none;
    uint32_t next = none;
    /// The branch that holds the directive, and the one that holds the text after it.
    uint32_t around = none;
    uint32_t after = none;
  };

  uint32_t size() const { return static_cast<uint32_t>(tokens_.size()); }
  TokenRef token(uint32_t index) const;
  uint32_t firstFrom(size_t offset) const;
  uint32_t skipDirectives(uint32_t index) const;
  /// The last directive that begins at or before `offset`, or `none`.
  uint32_t directiveUpTo(size_t offset) const;
  const Directive* directive(uint32_t index) const { return index == none ? nullptr : &directives_[index]; }

  std::string_view text_;
  TextPtr owner_;
  std::vector<PackedToken> tokens_;
  std::vector<Span> comments_;
  std::vector<Directive> directives_;
  std::vector<BranchLinks> branches_;
};

inline TokenRef TokenBuffer::token(uint32_t index) const {
  TokenRef result;
  if (index >= size()) {
    result.span = {text_.size(), text_.size()};
    return result;
  }
  const PackedToken& packed = tokens_[index];
  result.kind = static_cast<TokenKind>(packed.kind);
  result.span = {packed.begin, packed.end};
  result.spelling = {text_.data() + packed.begin, packed.end - packed.begin};
  if (packed.isDigraph) result.spelling = Lexer(result.spelling).next().spelling;
  result.startsLine = packed.startsLine;
  result.followsSpace = packed.followsSpace;
  result.buffer_ = this;
  result.index_ = index;
  return result;
}

inline bool TokenRef::inDirective() const {
  return *this && buffer_->tokens_[index_].inDirective;
}

inline TokenRef TokenRange::Iterator::operator*() const {
  return buffer_->token(index_);
}

}  // namespace oclsp
