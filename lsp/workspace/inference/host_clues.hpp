// The clues of the workspace's hosts, with the files that they name.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/task.hpp"
#include "lsp/host/host_client.hpp"
#include "lsp/syntax/location.hpp"

namespace oclsp {

class Project;

struct ClueFile {
  Path path;
  TextPtr text;
  BuildClues found;
  /// For each clue, the files that it may name.
  std::vector<std::vector<SourceId>> named;
  /// Why it could not be parsed, as a clause.
  std::string problem;
  /// Of its text.
  size_t hash = 0;

  Location locate(const Clue& clue) const { return {path, text, clue.span}; }
  bool isScript() const { return isBuildScript(path.fileName()); }
};

using ClueFilePtr = std::shared_ptr<const ClueFile>;

/// Parses each host once, until it is written again.
class HostClues {
 public:
  HostClues(EventLoop& loop, Project& project) : project_(project), client_(loop) {}

  /// In the order of `paths`. The workspace must be indexed.
  Task<std::vector<ClueFilePtr>> read(std::vector<Path> paths, OptionMakers makers);
  /// A file or folder was written, made or deleted. An empty path stands for all. Returns whether hosts that
  /// were read lay below it.
  bool diskChanged(const Path& path);
  /// As the file was when it was last written.
  bool hasKernel(const SourceId& file);
  /// Grows with each change that may alter what hosts say about some file.
  size_t changes() const { return changes_; }

 private:
  struct ParsedHost {
    TextPtr text;
    OptionMakers makers;
    /// Empty while the parser runs.
    std::optional<BuildClues> found;
    std::string problem;
    std::vector<std::function<void(bool)>> waiting;
    /// Null until it is needed, and again when files have come or gone.
    ClueFilePtr resolved;
  };

  std::shared_ptr<ParsedHost> parse(const Path& path, const OptionMakers& makers);
  std::vector<SourceId> filesNamedBy(const Clue& clue, const Path& host);

  Project& project_;
  HostClient client_;
  std::map<Path, std::shared_ptr<ParsedHost>> hosts_;
  /// The workspace's kernel files by their `stemKey`. Empty until it is needed.
  std::multimap<std::string, SourceId> files_;
  std::map<SourceId, bool> hasKernel_;
  size_t changes_ = 0;
};

/// A file's name without its extension.
std::string_view stemOf(std::string_view fileName);

}  // namespace oclsp
