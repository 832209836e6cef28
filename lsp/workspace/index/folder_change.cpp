#include "lsp/workspace/index/folder_change.hpp"

#include <utility>

namespace oclsp {

std::optional<Path> FolderChange::step(const FolderIndex& index) {
  if (lastIndexed_) {
    lastIndexed_ = index.nextFileBelow(folder_, *lastIndexed_);
    if (!lastIndexed_->empty()) return isRegularFile(*lastIndexed_) ? std::nullopt : lastIndexed_;
    lastIndexed_.reset();
  }
  if (!entries_) {
    entries_.emplace(std::move(unlisted_.front()));
    unlisted_.pop_front();
  }
  std::optional<FolderEntry> entry = entries_->next();
  if (!entry) {
    entries_.reset();
  } else if (entry->isLink || entry->kind != FileKind::Folder) {
    return std::move(entry->path);
  } else if (!walkSkips(folder_, entry->path)) {
    unlisted_.push_back(std::move(entry->path));
  }
  return std::nullopt;
}

}  // namespace oclsp
