#pragma once

#include <deque>
#include <optional>

#include "base/os/files.hpp"
#include "lsp/workspace/index/folder_index.hpp"

namespace oclsp {

/// Goes through a folder that was created, deleted or replaced. Each step is short, however large the folder.
class FolderChange {
 public:
  explicit FolderChange(const Path& folder) : folder_(folder), unlisted_{folder} {}

  const Path& folder() const { return folder_; }
  bool finished() const { return unlisted_.empty() && !entries_; }
  /// Takes one step, and may return a path that has changed. First come the indexed files that are gone, and
  /// then the files and links on disk. Folders that a scan skips are skipped here too.
  std::optional<Path> step(const FolderIndex& index);

 private:
  Path folder_;
  /// The indexed file that was looked at last. Unset once they are all done.
  std::optional<Path> lastIndexed_ = Path();
  std::deque<Path> unlisted_;
  std::optional<FolderReader> entries_;
};

}  // namespace oclsp
