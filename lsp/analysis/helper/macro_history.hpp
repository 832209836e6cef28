// Which macros are defined at each place of a unit. libclang reports definitions, but no `#undef`,
// `#pragma push_macro` or `#pragma pop_macro`, so those are read from the text in between.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lsp/analysis/helper/libclang.hpp"
#include "lsp/preprocess/macro_table.hpp"

namespace oclsp::analysis {

struct MacroState {
  /// Where the name stands in its latest definition.
  FileSpan definition;
  bool removed = false;
};

class MacroHistory {
 public:
  explicit MacroHistory(ParsedUnit& parse);

  /// Call it for each preprocessing cursor in the user's files, in the order in which libclang visits them.
  void pass(CXCursor cursor, FileSpan place);
  /// Call it after the last.
  void finish() { leaveUntil(std::nullopt); }
  /// As they are at the cursor that was passed last.
  MacroTable& macros() { return macros_; }

  /// Empty before the first definition, and in the body of a macro, whose names get their meaning elsewhere.
  std::optional<MacroState> stateAt(std::string_view name, FileSpan place) const;

 private:
  /// A file that the preprocessor is in.
  struct EnteredFile {
    uint32_t file = 0;
    size_t offset = 0;
    size_t nextDirective = 0;
  };

  /// The `#undef`, `push_macro` and `pop_macro` lines that are not skipped. Each subject is the macro.
  const std::vector<Directive>& directivesIn(uint32_t file);
  void enter(uint32_t file);
  void leaveUntil(std::optional<uint32_t> file);
  void advanceTo(size_t offset);
  void carryOut(const Directive& directive);
  void change(std::string_view name, MacroState state);

  ParsedUnit& parse_;
  MacroTable macros_{nullptr};
  std::map<uint32_t, std::vector<Directive>> directives_;
  std::vector<EnteredFile> entered_;
  /// Counts the changes of all macros.
  size_t time_ = 0;
  /// For each file as it was last read, maps an offset to the time that holds from there on. The time is
  /// empty inside a definition.
  std::map<uint32_t, std::map<size_t, std::optional<size_t>>> times_;
  std::unordered_map<std::string_view, std::map<size_t, MacroState>> states_;
  std::unordered_map<std::string_view, std::vector<std::optional<MacroState>>> pushed_;
};

}  // namespace oclsp::analysis
