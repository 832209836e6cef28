#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/project/folder_change.hpp"
#include "lsp/project/folder_index.hpp"
#include "lsp/project/source_store.hpp"

namespace oclsp {

/// The indexes of all workspace folders, made in the background and kept in step with the open buffers.
class WorkspaceIndex {
 public:
  /// Both are called on the loop.
  struct Listener {
    std::function<void(const FolderIndex&)> scanned;
    /// For each path that was reported, or found in a folder that was. `onlyText` says that an indexed file
    /// is still there.
    std::function<void(const std::string& path, bool onlyText)> changed;
  };

  /// Keeps a list short: up to `count` paths of each folder, those that sort nearest to `folder`.
  struct Near {
    std::string_view folder;
    size_t count;
  };
  static constexpr Near all{"", SIZE_MAX};

  WorkspaceIndex(EventLoop& loop, const SourceStore& store, Listener listener);
  ~WorkspaceIndex();

  void setRoots(std::vector<std::string> folders);
  const std::vector<std::string>& roots() const { return roots_; }
  /// Innermost first.
  std::vector<std::string> rootsOf(const std::string& path) const;
  /// Makes sure that a file outside all roots has at least its own folder indexed.
  void cover(const std::string& path);

  /// Reads all folders again. What is known now stays in use until then.
  void rescan();

  /// No scan is running, and all reported changes are taken in.
  bool ready() const;
  /// Each folder has been scanned, if not lately.
  bool scannedOnce() const;
  void whenReady(std::function<void()> done);
  /// Those whose last scan stopped at the limit on files.
  std::vector<std::string> overfullFolders() const;

  void bufferChanged(const std::string& path);
  /// What takes more than a few milliseconds is finished from the loop. Returns whether indexed files lay
  /// below `path`.
  bool diskChanged(const std::string& path);

  /// The files whose paths end in `name`, in the innermost root of `from` that has any.
  std::vector<std::string> find(const std::string& name, const std::string& from);
  /// The files whose directives mention the file name `name`, in order.
  std::vector<std::string> mentioning(std::string_view name, Near near);
  std::vector<std::string> openClFiles(Near near);

 private:
  struct Scan;
  struct Folder {
    bool recursive = true;
    bool scanned = false;
    FolderIndex index;
    std::shared_ptr<Scan> scan;
    /// Changes that the running scan may have missed.
    std::set<std::string> changedMeanwhile;
  };

  void startScan(const std::string& path, Folder& folder);
  void finishScan(Folder& folder);
  void catchUp();
  /// One short step of `catchUp`. Returns false if nothing is left to do.
  bool step();
  void lookAt(const std::string& path);
  void notifyIfReady();
  /// The entry of `folders_` that holds `path`. The one with no name is for files that no other holds.
  std::pair<const std::string, Folder>& holderOf(const std::string& path);
  void applyBuffers();

  EventLoop& loop_;
  const SourceStore& store_;
  Listener listener_;
  std::vector<std::string> roots_;
  std::map<std::string, Folder> folders_;
  /// Typing only notes the buffer, which is read when the index is next asked.
  std::set<std::string> changedBuffers_;
  std::vector<std::function<void()>> waiting_;
  Timer notifier_;
  /// Reported paths that are yet to be looked at, and the folder that is being gone through.
  std::deque<std::string> reported_;
  std::optional<FolderChange> folderChange_;
  Timer catchingUp_;
  /// Frees an index that a scan has replaced, which would take too long on the loop.
  std::future<void> discarding_;
};

}  // namespace oclsp
