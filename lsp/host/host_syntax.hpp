// The little that must be understood of the C or C++ around the strings of a wrapped file.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

bool hasOneOf(std::span<const Token> tokens, std::initializer_list<std::string_view> spellings);

/// Whether it is a keyword that OpenCL C has and host code has not.
bool isKernelWord(const Token& token);

/// How many tokens may come before the string in the declaration of one.
constexpr size_t longestDeclaration = 64;

/// Whether these tokens begin to declare a string in host code. In a kernel it would have an address space.
bool declaresString(std::span<const Token> statement);

/// Follows the host's conditionals. A condition that is not constant is taken to hold, so that only one of
/// several alternatives is kept.
class HostConditionals {
 public:
  void follow(TokenRange directive);
  void noteString() { ++strings_; }

  bool inConditional() const { return !groups_.empty(); }
  bool skipping() const { return !groups_.empty() && groups_.back().skips; }
  /// Skipping a branch that the host may well take.
  bool skippingAlternative() const { return skipping() && !groups_.back().neverTaken; }

 private:
  struct Group {
    size_t stringsBefore = 0;
    bool outerSkips = false;
    /// No later branch can be taken.
    bool decided = false;
    bool skips = false;
    bool neverTaken = false;
  };

  size_t strings_ = 0;
  std::vector<Group> groups_;
};

/// Empty unless `token` is a raw string. The contents of one that is never closed include its quote, for the
/// compiler to report.
std::optional<Span> rawStringContents(const Token& token);

}  // namespace oclsp
