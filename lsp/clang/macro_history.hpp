// Which macros are defined at each place of a unit. libclang reports definitions, but no `#undef`,
// `#pragma push_macro` or `#pragma pop_macro`, so those are read from the text in between.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lsp/clang/libclang.hpp"
#include "lsp/source/macro_table.hpp"

namespace oclsp::language {

/// What the preprocessor skips when it first reads `file`.
std::vector<Place> skippedIn(uint32_t file, Parse& parse, const Files& files);

class MacroHistory {
 public:
  MacroHistory(Parse& parse, const Files& files);

  /// Call it for each preprocessing cursor in the user's files, in the order in which libclang visits them.
  void pass(CXCursor cursor, Place place);
  /// Call it after the last.
  void finish() { leaveUntil(std::nullopt); }
  /// As they are at the cursor that was passed last.
  MacroTable& macros() { return macros_; }

  struct State {
    /// Where the name stands in its latest definition.
    Place definition;
    bool removed = false;
  };
  /// Empty before the first definition, and in the body of a macro, whose names get their meaning elsewhere.
  std::optional<State> stateAt(std::string_view name, Place place) const;

 private:
  struct Directive {
    enum class Kind : uint8_t { Undefine, Push, Pop };
    Kind kind;
    std::string_view name;
    size_t end = 0;
  };
  /// A file that the preprocessor is in.
  struct Reading {
    uint32_t file = 0;
    size_t offset = 0;
    size_t nextDirective = 0;
  };

  const std::vector<Directive>& directivesIn(uint32_t file);
  void enter(uint32_t file);
  void leaveUntil(std::optional<uint32_t> file);
  void advanceTo(size_t offset);
  void carryOut(const Directive& directive);
  void change(std::string_view name, State state);

  Parse& parse_;
  const Files& files_;
  MacroTable macros_{nullptr};
  std::map<uint32_t, std::vector<Directive>> directives_;
  std::vector<Reading> readings_;
  /// Counts the changes of all macros.
  size_t time_ = 0;
  /// For the latest reading of each file, the time from each offset on. None within a definition.
  std::map<uint32_t, std::map<size_t, std::optional<size_t>>> times_;
  std::unordered_map<std::string_view, std::map<size_t, State>> states_;
  std::unordered_map<std::string_view, std::vector<std::optional<State>>> pushed_;
};

}  // namespace oclsp::language
