// As much of a C preprocessor as it takes to follow `#if` and computed `#include` lines.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "driver/device/device.hpp"
#include "lsp/syntax/lexer.hpp"

namespace oclsp {

/// Keeps views of the text that it is given, which must outlive it.
class MacroTable {
 public:
  /// `device` may be null.
  explicit MacroTable(const MacroValues* device) : device_(device) {}

  /// `definition` is what follows `#define`.
  void define(std::string_view definition);
  /// For a definition that does not outlive the call.
  void defineCopy(std::string definition);
  void undefine(std::string_view name);
  /// As `#pragma push_macro` and `pop_macro`.
  void push(std::string_view name);
  void pop(std::string_view name);
  bool isDefined(std::string_view name);

  /// Empty if that takes more than limits::expansionTokens. With `inCondition`, `defined X` becomes 0 or 1.
  /// The tokens' spans mean nothing.
  std::optional<std::vector<Token>> expand(std::string_view text, bool inCondition);

  /// Names that a driver might define, and whose values had to be guessed.
  const std::set<std::string, std::less<>>& assumed() const { return assumed_; }

 private:
  class Expander;

  /// The text after the macro's name, or null.
  const std::string_view* find(std::string_view name);
  std::string_view keep(std::string text);

  const MacroValues* device_;
  /// An empty value records an `#undef`, which hides the device's macro.
  std::unordered_map<std::string_view, std::optional<std::string_view>> macros_;
  std::unordered_map<std::string_view, std::vector<std::optional<std::string_view>>> pushed_;
  std::deque<std::string> kept_;
  std::set<std::string, std::less<>> assumed_;
  /// For all lines together, so that the total cost of expansion is bounded too.
  size_t tokensMade_ = 0;
};

}  // namespace oclsp
