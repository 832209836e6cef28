// Goes through the units that read some files, each once, and lets the loop run in between.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "lsp/language/reader.hpp"

namespace oclsp::language {

class UnitQueue {
 public:
  explicit UnitQueue(Reader& reader) : reader_(reader) {}

  /// Adds all variants of the programs that may read the file.
  void addReadersOf(const std::string& path);
  void add(const ProgramPtr& program, bool first = false);
  /// Empty once none is left.
  Task<std::optional<Subject>> next();

  /// A file that some unit has read is not taken for a program by itself. `next` calls this.
  void noteRead(const Assembly& unit);
  bool wasRead(const std::string& path) const { return read_.contains(path); }

 private:
  void addUsersOf(const std::string& path);
  void addUnitsOf(const std::string& path);

  Reader& reader_;
  /// The files whose users are yet to be found, those whose units are, and those units.
  std::deque<std::string> followed_;
  std::deque<std::string> files_;
  std::deque<std::pair<ProgramPtr, size_t>> units_;
  std::set<std::string> everFollowed_;
  std::set<std::string> queuedFiles_;
  std::set<std::pair<std::string, std::string>> queuedUnits_;
  std::set<std::string> read_;
};

/// The options, macros and text that the host gives a unit, in one string for comparing and searching.
std::string hostSettingsOf(const Unit& unit);

}  // namespace oclsp::language
