#include "lsp/project/folder_change.hpp"

#include <system_error>
#include <utility>

#include "base/files.hpp"

namespace oclsp {

bool FolderChange::finished() const {
  return unlisted_.empty() && entries_ == std::filesystem::directory_iterator();
}

std::optional<std::string> FolderChange::step(const FolderIndex& index) {
  if (lastIndexed_) {
    lastIndexed_ = index.nextFileBelow(folder_, *lastIndexed_);
    if (!lastIndexed_->empty())
      return stampOf(*lastIndexed_).kind == FileKind::Regular ? std::nullopt : lastIndexed_;
    lastIndexed_.reset();
  }
  // A folder that cannot be read counts as empty.
  std::error_code error;
  if (entries_ == std::filesystem::directory_iterator()) {
    entries_ = std::filesystem::directory_iterator(unlisted_.front(), error);
    unlisted_.pop_front();
    return std::nullopt;
  }
  std::string path = entries_->path().generic_string();
  const bool isFolder = !entries_->is_symlink(error) && entries_->is_directory(error);
  entries_.increment(error);
  if (!isFolder) return path;
  if (!walkSkips(folder_, path)) unlisted_.push_back(std::move(path));
  return std::nullopt;
}

}  // namespace oclsp
