#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/project/folder_index.hpp"
#include "lsp/project/source_store.hpp"

namespace oclsp {

/// The indexes of all workspace folders, made in the background and kept in step with the open buffers.
class WorkspaceIndex {
 public:
  using Scanned = std::function<void(const FolderIndex&)>;

  /// `scanned` is called from the loop with the result of each scan.
  WorkspaceIndex(EventLoop& loop, const SourceStore& store, Scanned scanned);
  ~WorkspaceIndex();

  void setRoots(std::vector<std::string> folders);
  const std::vector<std::string>& roots() const { return roots_; }
  /// Innermost first.
  std::vector<std::string> rootsOf(const std::string& path) const;
  /// Makes sure that a file outside all roots has at least its own folder indexed.
  void cover(const std::string& path);

  /// Reads all folders again. What is known now stays in use until then.
  void rescan();

  bool ready() const;
  void whenReady(std::function<void()> done);
  /// Those whose last scan stopped at the limit on files.
  std::vector<std::string> overfullFolders() const;

  void bufferChanged(const std::string& path);
  /// Returns whether files have come or gone.
  bool diskChanged(const std::string& path);

  /// The files whose paths end in `name`, in the innermost root of `from` that has any.
  std::vector<std::string> find(const std::string& name, const std::string& from);
  /// The files whose directives mention the file name `name`, in order.
  std::vector<std::string> mentioning(std::string_view name);
  std::vector<std::string> openClFiles();

 private:
  struct Scan;
  struct Folder {
    bool recursive = true;
    FolderIndex index;
    std::shared_ptr<Scan> scan;
    /// Changes that the running scan may have missed.
    std::set<std::string> changedMeanwhile;
  };

  void startScan(const std::string& path, Folder& folder);
  void finishScan(Folder& folder);
  void notifyIfReady();
  /// The entry of `folders_` that holds `path`. The one with no name is for files that no other holds.
  std::pair<const std::string, Folder>& holderOf(const std::string& path);
  void applyBuffers();

  EventLoop& loop_;
  const SourceStore& store_;
  Scanned scanned_;
  std::vector<std::string> roots_;
  std::map<std::string, Folder> folders_;
  /// Typing only notes the buffer, which is read when the index is next asked.
  std::set<std::string> changedBuffers_;
  std::vector<std::function<void()>> waiting_;
  Timer notifier_;
};

}  // namespace oclsp
