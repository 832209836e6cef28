#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <string>

#include "lsp/project/folder_index.hpp"

namespace oclsp {

/// Goes through a folder that was created, deleted or replaced. Each step is short, however large the folder.
class FolderChange {
 public:
  explicit FolderChange(const std::string& folder) : folder_(folder), unlisted_{folder} {}

  const std::string& folder() const { return folder_; }
  bool finished() const;
  /// One step, which may give a path to look at again: first the indexed files that are gone, and then the
  /// files and links on disk, outside the folders that a scan skips.
  std::optional<std::string> step(const FolderIndex& index);

 private:
  std::string folder_;
  /// The indexed file that was looked at last. Unset once they are all done.
  std::optional<std::string> lastIndexed_ = "";
  std::deque<std::string> unlisted_;
  std::filesystem::directory_iterator entries_;
};

}  // namespace oclsp
