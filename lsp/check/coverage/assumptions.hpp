// Which parts of a source depend on the values that oclsp has assumed.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

/// A macro among the options, or else a piece of the string.
struct Assumption {
  size_t piece = 0;
  std::string macro;
};

/// It goes by tokens, and errs towards a dependence. Offsets are in the file's code.
class Assumptions {
 public:
  /// What depends on an assumption in the file `before`, which may be null, does so here too.
  Assumptions(const SourceFile& file, const std::vector<std::string>& macros,
              const Assumptions* before = nullptr);

  std::optional<Assumption> first() const;
  /// One that stands at the token at `offset` or next to it, by itself or through a macro. It may break the
  /// syntax there. Code that was left out counts too.
  std::optional<Assumption> beside(size_t offset) const;
  /// One in the statement at `offset`, or in the type of a name that the statement uses.
  std::optional<Assumption> affecting(size_t offset) const;
  /// Whether the statement at the token depends on one through this very token.
  bool reaches(const TokenRef& token) const { return tainted_.contains(token.span.begin); }
  /// One in the condition of an `#if` before `offset`.
  std::optional<Assumption> inConditionBefore(size_t offset) const;
  /// One that makes the token at `offset`, or that could make `name` with another value.
  std::optional<Assumption> thatMaySpell(std::string_view name, size_t offset) const;

 private:
  struct PlacedPiece {
    Span code;
    size_t index = 0;
  };

  std::optional<Assumption> within(Span span) const;
  void follow(Span statement);
  void declare(const TokenRef& name, const Assumption& cause);

  const SourceFile& file_;
  /// All that are uncertain, in order.
  std::vector<PlacedPiece> pieces_;
  std::map<std::string, Assumption, std::less<>> macros_;
  /// The variables, fields, functions and types whose type may be another.
  std::map<std::string_view, Assumption> declared_;
  /// Those among them that only one function has, and where that ends.
  std::vector<std::string_view> locals_;
  size_t localsEnd_ = 0;
  /// The first condition that has one, and where it begins.
  std::optional<std::pair<size_t, Assumption>> condition_;
  std::set<size_t> tainted_;
  /// By where each ends.
  std::map<size_t, std::pair<size_t, Assumption>> statements_;
};

}  // namespace oclsp
