#pragma once

#include <deque>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/workspace/index/folder_change.hpp"
#include "lsp/workspace/index/folder_index.hpp"
#include "lsp/workspace/source_store.hpp"

namespace oclsp {

/// Both are called on the loop.
struct IndexListener {
  std::function<void(const FolderIndex&)> scanned;
  /// Called for each change that was reported, and for each file of a folder that was. `onlyText` is true if
  /// the file was indexed and still exists.
  std::function<void(const SourceId& document, bool onlyText)> changed;
};

/// The indexes of all workspace folders, made in the background and kept in step with the open buffers.
class WorkspaceIndex {
 public:
  WorkspaceIndex(EventLoop& loop, const SourceStore& store, IndexListener listener);

  void setRoots(std::vector<Path> folders);
  const std::vector<Path>& roots() const { return roots_; }
  /// Innermost first.
  std::vector<Path> rootsOf(const SourceId& source) const;

  /// Reads all folders again. What is known now stays in use until then.
  void rescan();

  /// No scan is running, and all reported changes are taken in.
  bool ready() const;
  /// Each folder has been scanned at least once.
  bool scannedOnce() const;
  void whenReady(std::function<void()> done);
  /// The folders whose last scan stopped at the limit on files.
  std::vector<Path> overfullFolders() const;

  /// If the file lies outside all roots, its own folder is indexed too.
  void bufferChanged(const SourceId& document);
  /// A file or folder has changed on disk, or a buffer was closed. Work beyond a few milliseconds is left for
  /// later turns of the loop. Returns whether it is a folder that held indexed files.
  bool changed(const SourceId& document);

  /// The files whose paths end in `name`, in the innermost root of `from` that has any.
  std::vector<Path> find(const std::string& name, const SourceId& from);
  /// The documents whose directives mention the file name `name`, in order. Each indexed folder gives at most
  /// `count`: those whose paths sort nearest to the folder `near`.
  std::vector<SourceId> mentioning(std::string_view name, const Path& near, size_t count);
  /// The documents with an OpenCL extension, limited in the same way.
  std::vector<SourceId> openClFiles(const Path& near, size_t count);

 private:
  struct IndexedFolder {
    bool recursive = true;
    bool scanned = false;
    FolderIndex index;
    Ticket scan;
    /// Changes that the running scan may have missed.
    std::set<SourceId> changedMeanwhile;
  };

  void startScan(const Path& path, IndexedFolder& folder);
  void finishScan(IndexedFolder& folder, FolderIndex index);
  void catchUp();
  /// One short step of `catchUp`. Returns false if nothing is left to do.
  bool step();
  void lookAt(const SourceId& document);
  void notifyIfReady();
  /// The entry of `folders_` that holds `path`. The one with an empty path holds all other documents.
  std::pair<const Path, IndexedFolder>& holderOf(const Path& path);
  void applyBuffers();

  EventLoop& loop_;
  const SourceStore& store_;
  IndexListener listener_;
  std::vector<Path> roots_;
  std::map<Path, IndexedFolder> folders_;
  /// An edit only adds its document here. The buffer is read when the index is next asked.
  std::set<SourceId> changedBuffers_;
  std::vector<std::function<void()>> waiting_;
  Timer notifier_;
  /// Reported paths that are yet to be looked at, and the folder that is being gone through.
  std::deque<SourceId> reported_;
  std::optional<FolderChange> folderChange_;
  Timer catchingUp_;
  /// Frees an index that a scan has replaced, which would take too long on the loop.
  std::future<void> discarding_;
};

}  // namespace oclsp
