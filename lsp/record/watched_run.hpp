// Runs a host with the layer in it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/os/file_writing.hpp"
#include "base/os/foreground.hpp"
#include "lsp/record/journal.hpp"

namespace oclsp {

/// Goes on after "the loader has no layers" with what a user of this system needs to know. It has no full
/// stop.
std::string_view noteOnLayers();

class WatchedRun {
 public:
  /// Returns when the command has ended. `variables` are added to its environment.
  WatchedRun(const std::vector<std::string>& command, std::map<std::string, std::string> variables);

  const ForegroundEnd& end() const { return end_; }
  /// Throws std::runtime_error if it cannot be read.
  const Journal& readJournal();
  /// Empty until it has been read.
  const Journal& journal() const { return journal_; }

 private:
  TemporaryFile file_;
  ForegroundEnd end_;
  std::string bytes_;
  Journal journal_;
};

}  // namespace oclsp
