// What the reading of a wrapped file has to know of the C or C++ around its strings.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lsp/source/lexer.hpp"

namespace oclsp {

/// Starts behind a byte-order mark.
Lexer lexerFor(std::string_view text);

bool isOneOf(const Token& token, std::initializer_list<std::string_view> spellings);
bool hasOneOf(std::span<const Token> tokens, std::initializer_list<std::string_view> spellings);

bool opensDirective(const Token& token);
/// The tokens after the `#` in `token`, which is left on what follows them.
std::vector<Token> readDirective(Lexer& lexer, Token& token);

/// For the start of a string. A file that so hides its delimiters from the driver is OpenCL as it stands.
bool beginsByEndingBranch(Lexer lexer);

/// Whether there is a word that a kernel has and a host has not.
bool hasKernelWord(std::span<const Token> tokens);

/// How many tokens may come before the string in the declaration of one.
constexpr size_t longestDeclaration = 64;

/// Whether these tokens begin to declare a string of the host's. A kernel's has an address space.
bool declaresString(std::span<const Token> statement);

/// Follows the host's conditionals. A condition that is not constant is taken to hold, so that only one of
/// several alternatives is kept.
class HostConditionals {
 public:
  void follow(std::span<const Token> directive);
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

/// The contents of a raw string.
struct RawString {
  Span contents;
  /// Past its closing quote.
  size_t end = 0;
};

/// If `token` is the `R` of one. The quote of a string that is never closed counts as its contents, for the
/// compiler to report.
std::optional<RawString> rawStringAt(const Token& token, std::string_view text);

}  // namespace oclsp
