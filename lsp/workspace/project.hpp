// The user's sources as they are now, and the programs that they make.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "lsp/preprocess/prepare.hpp"
#include "lsp/workspace/inference/host_clues.hpp"
#include "lsp/workspace/launches/kernel_directory.hpp"
#include "lsp/workspace/program_search.hpp"

namespace oclsp {

/// An open buffer hides the file on disk. Paths are canonical.
class Project final : public SourceProvider {
 public:
  explicit Project(EventLoop& loop);

  Configuration& configuration() { return configuration_; }
  HostFiles& hosts() { return hosts_; }
  HostClues& hostClues() { return hostClues_; }
  KernelDirectory& kernels() { return kernels_; }

  /// Indexes the folders in the background. A file outside all of them has its own folder as its workspace.
  void setRoots(std::vector<Path> folders);
  const std::vector<Path>& roots() const { return index_.roots(); }
  /// Whether the index is complete and has taken in all reported changes.
  bool indexed() const { return index_.ready(); }
  /// Whether each folder has been indexed at least once. The index may lack the latest changes.
  bool indexedOnce() const { return index_.scannedOnce(); }
  /// Never calls back from within this call.
  void whenIndexed(std::function<void()> done) { index_.whenReady(std::move(done)); }
  Callback<bool> awaitIndex() {
    return Callback<bool>([this](auto done) { whenIndexed(std::bind_front(done, true)); });
  }
  /// A message for each folder that has too many files to be indexed in full.
  std::vector<std::string> indexWarnings() const;

  /// Opens a buffer, or replaces its text, for the document and all its regions. `languageId` is the
  /// editor's.
  void setBuffer(const SourceId& document, TextPtr text, const std::string& languageId);
  void closeBuffer(const SourceId& document);
  std::vector<SourceId> openBuffers() const;
  /// A file or folder was created, changed or deleted. Returns whether indexed files or hosts lay below it.
  bool diskChanged(const Path& path);
  /// Indexes the folders again, for changes that nobody has reported.
  void rescan() {
    index_.rescan();
    hosts_.diskChanged({});
    hostClues_.diskChanged({});
  }
  /// Whether the unit needs a file that was not found, and that `rescan` may find.
  bool lacksInclude(const PreparedUnit& unit);
  /// The text of the source's whole document. Null if it cannot be read.
  TextPtr textOf(const SourceId& source);

  /// The programs through which `source` is checked, one for each variant. A kernel file has its own. A
  /// header gets one that includes it, and a fragment gets one for each entry that prepends it; open ones
  /// come first. Host code that has been read has those of its strings. An excluded file and a header that no
  /// kernel includes have none. Until the index is ready, only the open users of a header are known.
  std::vector<ProgramPtr> programsFor(const SourceId& source) {
    return search_.programsFor(source, UserCount::One);
  }
  /// The same, but a header or a fragment gets all programs that use it, nearest first and up to a limit.
  std::vector<ProgramPtr> allProgramsFor(const SourceId& source) {
    return search_.programsFor(source, UserCount::All);
  }
  /// Whether the source is built by itself when no program uses it.
  bool standsAlone(const SourceId& source) { return search_.isKernelFile(source); }
  /// Every indexed file or buffer with an OpenCL extension that is not excluded, in order. With a `folder`,
  /// only those directly in it.
  std::vector<SourceId> openClFiles(const Path& folder = {});
  /// Of those nearest to `near`, up to `limits::filesSearchedForName`, the ones that have the word.
  std::vector<SourceId> openClFilesWith(std::string_view word, const SourceId& near);
  /// All of `openClFiles`, with the excluded ones.
  std::vector<SourceId> allOpenClFiles() { return index_.openClFiles({}, SIZE_MAX); }
  /// The kernel files that may include `source`, directly or not, open ones first.
  std::vector<SourceId> possibleUsersOf(const SourceId& source);
  /// The indexed files whose paths end in `name`, in the workspace of `from`.
  std::vector<Path> filesEndingIn(const std::string& name, const SourceId& from) {
    return index_.find(name, from);
  }

  PreparedUnitPtr prepare(const Unit& unit, const PrepareOptions& options = {}) {
    return oclsp::prepare(unit, *this, options);
  }

  Loaded load(const SourceId& source, const Replacements& replacements) override;
  Loaded load(const SourceId& source) { return load(source, {}); }
  std::vector<Path> rootsOf(const SourceId& source) override { return index_.rootsOf(source); }
  Matches findInWorkspace(const std::string& name, const SourceId& from) override;

 private:
  void folderScanned(const FolderIndex& folder);
  void documentChanged(const SourceId& document, bool onlyText);
  std::map<std::string, std::string> missingForcedIncludes(const SourceId& source);

  Configuration configuration_;
  SourceStore store_;
  HostFiles hosts_;
  HostClues hostClues_;
  KernelDirectory kernels_;
  UnitFiles unitFiles_{*this, store_};
  WorkspaceIndex index_;
  ProgramSearch search_{*this, store_, hosts_, configuration_, index_, unitFiles_};
};

/// Walks the folder on a thread of its own.
Callback<std::vector<Path>> filesBelow(EventLoop& loop, const Path& folder);

}  // namespace oclsp
