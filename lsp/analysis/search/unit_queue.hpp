// Goes through the units that read some files, each once, and lets the loop run in between.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "lsp/analysis/unit_reader.hpp"

namespace oclsp::analysis {

class UnitQueue {
 public:
  explicit UnitQueue(UnitReader& reader) : reader_(reader) {}

  /// Adds all variants of the programs that may read the file.
  void addReadersOf(const SourceId& source);
  void add(const ProgramPtr& program, bool first = false);
  /// Empty once none is left.
  Task<std::optional<ParseInput>> next();

  /// Keeps the unit's files from being treated as programs of their own. `next` calls this.
  void noteRead(const PreparedUnit& unit);
  bool wasRead(const SourceId& source) const { return read_.contains(source); }

 private:
  void addUsersOf(const SourceId& source);
  void addUnitsOf(const SourceId& source);

  UnitReader& reader_;
  /// The work goes through these three in turn: a followed file leads to the files that use it, and each of
  /// those to its units.
  std::deque<SourceId> followed_;
  std::deque<SourceId> files_;
  std::deque<std::pair<ProgramPtr, size_t>> units_;
  std::set<SourceId> everFollowed_;
  std::set<SourceId> queuedFiles_;
  std::set<std::pair<SourceId, std::string>> queuedUnits_;
  std::set<SourceId> read_;
};

/// The options, macros and text that the host gives a unit, in one string for comparing and searching.
std::string hostSettingsOf(const Unit& unit);

}  // namespace oclsp::analysis
