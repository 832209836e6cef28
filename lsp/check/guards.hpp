// The conditions of `#if` that must hold for a place in a file to be compiled.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/source/assembly.hpp"
#include "lsp/source/outline.hpp"

namespace oclsp {

struct Guard {
  /// As a C expression, such as "defined(FAST)" or "!(N > 4)".
  std::string expression;
  /// Equal for the conditions of one `#if` and of its `#elif` lines.
  size_t conditional = 0;

  /// The identifiers that it tests.
  std::vector<std::string> macros() const;
};

class Guards {
 public:
  /// Both must outlive it. With `skipIncludeGuard`, the outline's include guard counts as no condition.
  Guards(std::string_view code, const Outline& outline, bool skipIncludeGuard);

  /// The nearest few, innermost first. An `#else` or `#elif` needs the branches before it to be false.
  std::vector<Guard> at(size_t offset) const;
  /// Whether a constant condition, as in `#if 0`, skips the place whatever is defined.
  bool disables(size_t offset) const;

 private:
  struct Branch {
    const Directive* test = nullptr;
    bool negated = false;
    size_t conditional = 0;
    std::optional<size_t> outer;
    bool disabled = false;
  };

  size_t add(const Directive& test, bool negated, size_t conditional, std::optional<size_t> outer);
  std::optional<size_t> innermostAt(size_t offset) const;

  std::string_view code_;
  const Outline& outline_;
  std::vector<Branch> branches_;
  /// For each directive, the innermost branch that is open after it.
  std::vector<std::optional<size_t>> openAfter_;
};

/// Why the preprocessor may skip a kernel, or a whole file.
struct Skip {
  /// Innermost first, and then those of the `#include` lines that lead to the file.
  std::vector<Guard> guards;
  /// It is under `#if 0` or the like.
  bool disabled = false;
};

/// The guards in all the files of a unit, which are known by their index among its sources.
class UnitGuards {
 public:
  /// The unit must outlive it.
  explicit UnitGuards(const Assembly& unit);

  const Guards& in(size_t source);
  /// What decides whether the compiler reads the file at all.
  Skip ofFile(size_t source);

 private:
  Skip ofInclude(const Include& include);

  const Assembly& unit_;
  std::map<std::string_view, size_t> sources_;
  std::multimap<std::string_view, const Include*> includesOf_;
  std::map<size_t, Guards> guards_;
};

/// Whether oclsp's own reading of the directives expects the compiler to reach an offset in the code of the
/// unit's source number `source`.
bool seemsReached(const Assembly& unit, size_t source, size_t offset);

}  // namespace oclsp
