// The user's code behind one run of a host: its kernel files, its strings and its own lines.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "lsp/record/diagnose/built_source.hpp"
#include "lsp/record/diagnose/host_lines.hpp"
#include "lsp/record/journal.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {

/// It reads nothing until it is asked, so a run with no findings costs nothing.
class RunSources {
 public:
  RunSources(Path root, std::vector<std::string> command)
      : root_(std::move(root)), command_(std::move(command)) {}

  HostLines& lines() { return lines_; }
  /// The files of host code below the root.
  const std::vector<HostFilePtr>& hosts();
  const BuiltSource& built(const HostUnit& unit);
  std::vector<const BuiltSource*> built(std::span<const HostUnit> units);
  /// A file or a string below the root whose code has one of these words. Empty if there is none.
  SourceId sourceWith(std::span<const std::string_view> words);

 private:
  /// A file, or a region of `host`.
  struct Candidate {
    HostFilePtr host;
    TokenHashes tokens;
  };

  /// Null if it cannot be read.
  static SourcePtr load(const SourceId& id, const HostFilePtr& host);
  void addCandidate(const SourceId& id, const HostFilePtr& host = nullptr);
  void addFolder(const Path& folder);
  void addHost(const HostFilePtr& host);
  /// Adds the files that the command or a literal in the `callers` names.
  void addNamedFiles(const HostUnit& unit, const std::vector<Location>& callers);
  /// Adds the kernel files in the host's include folders, beside its program, and up to two folders higher.
  void addOutsiders(const HostUnit& unit, const std::vector<Location>& callers);
  void addKernelFilesIn(const Path& folder);
  /// The likelier ones first, for a source that was given at `callers`.
  std::vector<SourceId> candidatesFor(std::string_view text, const HostUnit& unit,
                                      const std::vector<Location>& callers);
  /// `name` is the one by which a log may know it.
  GivenText trace(std::string_view bytes, const HostUnit& unit, std::string_view name);

  Path root_;
  std::vector<std::string> command_;
  EventLoop loop_;
  Project project_{loop_};
  HostLines lines_;
  std::optional<std::vector<HostFilePtr>> hosts_;
  std::set<Path> folders_;
  std::set<Path> outerFolders_;
  std::set<SourceId> named_;
  std::map<SourceId, Candidate> candidates_;
  /// Those in the order of `RecordingRoot::candidates`.
  std::vector<SourceId> order_;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, const SourceCall*>, BuiltSource>
      built_;
  size_t buffers_ = 0;
};

}  // namespace oclsp
