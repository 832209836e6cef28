// The user's files as they are now, and the programs that they make.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/settings/configuration.hpp"
#include "lsp/source/assemble.hpp"

namespace oclsp {

/// Open buffers come first, then the disk. Paths are canonical.
class Project {
 public:
  explicit Project(EventLoop& loop);
  ~Project();

  Configuration& configuration();

  /// Indexes the folders in the background. A file outside all of them has its own folder as its workspace.
  void setRoots(std::vector<std::string> folders);
  const std::vector<std::string>& roots() const;
  bool indexed() const;
  /// Whether there is an index of each folder, if not yet of its latest changes.
  bool indexedOnce() const;
  /// Never calls back from within this call.
  void whenIndexed(std::function<void()> done);
  /// A message for each folder that has too many files to be indexed in full.
  std::vector<std::string> indexWarnings() const;

  /// Opens a buffer, or replaces its text. `languageId` is the editor's.
  void setBuffer(const std::string& path, TextPtr text, const std::string& languageId);
  void closeBuffer(const std::string& path);
  std::vector<std::string> openBuffers() const;
  /// A file or folder was created, changed or deleted. Returns whether indexed files lay below it.
  bool diskChanged(const std::string& path);
  /// Indexes the folders again, for changes that nobody has reported.
  void rescan();
  /// Whether the unit needs a file that was not found, and that `rescan` may find.
  bool lacksInclude(const Assembly& unit);
  /// Null if the file cannot be read.
  TextPtr textOf(const std::string& path);
  /// The same with its outline, or why it cannot be read.
  SourceProvider::Loaded load(const std::string& path, const Replacements& replacements = {});

  /// The programs through which `path` is checked, one for each variant: its own, or for a header or a
  /// fragment one that uses it (one for each entry that prepends it), an open one if possible. None for host
  /// code, for a header that no kernel includes, and for an excluded file. Until the index is ready, closed
  /// users of a file are not known.
  std::vector<ProgramPtr> programsFor(const std::string& path);
  /// The same, but for a header or a fragment all that use it, nearest first and up to a limit.
  std::vector<ProgramPtr> allProgramsFor(const std::string& path);
  /// Whether the file is built by itself when no program uses it.
  bool standsAlone(const std::string& path);
  /// Every indexed file with an OpenCL extension that is not excluded, in order. With a `folder`, only those
  /// directly in it.
  std::vector<std::string> openClFiles(std::string_view folder = {});
  /// The kernel files that may include `path`, directly or not, open ones first.
  std::vector<std::string> possibleUsersOf(const std::string& path);
  /// The indexed files whose paths end in `name`, in the workspace of the file `from`.
  std::vector<std::string> filesEndingIn(const std::string& name, const std::string& from);

  AssemblyPtr assemble(const Unit& unit, const AssemblyOptions& options = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace oclsp
