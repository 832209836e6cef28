// The conditions of `#if` that must hold for a place in a file to be compiled.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

struct Guard {
  /// As a C expression, such as "defined(FAST)" or "!(N > 4)".
  std::string expression;
  /// The `#if` of its conditional, among the directives of the file's token buffer.
  const Directive* conditional = nullptr;

  /// The identifiers that it tests.
  std::vector<std::string> macros() const;
};

/// The guards of one file.
class Guards {
 public:
  /// The file must outlive it. With `skipIncludeGuard`, its include guard counts as no condition.
  Guards(const SourceFile& file, bool skipIncludeGuard);

  /// The nearest few, innermost first. An `#else` or `#elif` needs the branches before it to be false.
  std::vector<Guard> at(size_t offset) const;
  /// Whether a constant condition, as in `#if 0`, skips the place whatever is defined.
  bool disables(size_t offset) const;

 private:
  /// The condition of one directive, which must hold or, if `negated`, fail.
  struct GuardLink {
    const Directive* test = nullptr;
    bool negated = false;
    const Directive* conditional = nullptr;
    const GuardLink* outer = nullptr;
    bool disabled = false;
  };

  const GuardLink* add(GuardLink link);
  const GuardLink* innermostOf(const Directive* branch) const;

  const TokenBuffer& tokens_;
  std::deque<GuardLink> links_;
  /// By the `#if`, `#elif` or `#else` that begins a branch.
  std::map<const Directive*, const GuardLink*> innermost_;
};

/// Why the preprocessor may skip a kernel, or a whole file.
struct SkipReason {
  /// Innermost first, and then those of the `#include` lines that lead to the file.
  std::vector<Guard> guards;
  /// It is under `#if 0` or the like.
  bool disabled = false;
};

/// The guards in all the files of a unit, which are known by their index among its sources.
class UnitGuards {
 public:
  /// The unit must outlive it.
  explicit UnitGuards(const PreparedUnit& unit);

  const Guards& in(size_t source);
  /// What decides whether the compiler reads the file at all.
  SkipReason ofFile(size_t source);

 private:
  SkipReason ofInclude(const Include& include);

  const PreparedUnit& unit_;
  std::map<SourceId, size_t> sources_;
  std::multimap<SourceId, const Include*> includesOf_;
  std::map<size_t, Guards> guards_;
};

}  // namespace oclsp
