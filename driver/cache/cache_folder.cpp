#include "driver/cache/cache_folder.hpp"

#include <algorithm>
#include <functional>
#include <system_error>
#include <utility>
#include <vector>

#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "driver/cache/content_hash.hpp"

namespace oclsp {
namespace {

constexpr uint64_t subfolderCount = 256;

/// A file takes whole blocks of the disk.
uint64_t roomFor(uint64_t bytes) {
  constexpr uint64_t block = 4096;
  return std::max((bytes + block - 1) / block * block, block);
}

/// Also true of the draft that a killed process has left.
bool isNamedByKey(std::string_view name) {
  return std::min(name.find_first_not_of("0123456789abcdef"), name.size()) == contentHashLength;
}

void createWithParents(const Path& folder) {
  if (folder.parent() != folder && !isFolder(folder.parent())) createWithParents(folder.parent());
  createPrivateFolder(folder);
}

}  // namespace

CacheFolder::CacheFolder(Path root, uint64_t mostBytes)
    : root_(std::move(root)), share_(mostBytes / subfolderCount) {}

std::optional<std::string> CacheFolder::read(const std::string& key) const {
  return isOwnFolder(root_) ? readFile(fileOf(key), share_).bytes : std::nullopt;
}

void CacheFolder::markUsed(const std::string& key) const {
  setModifiedTime(fileOf(key), std::chrono::system_clock::now());
}

void CacheFolder::write(const std::string& key, std::string_view bytes, std::chrono::seconds age) const {
  if (roomFor(bytes.size()) > share_) return;
  createWithParents(root_);
  if (!isOwnFolder(root_)) return;
  const Path file = fileOf(key);
  createPrivateFolder(file.parent());
  try {
    replacePrivateFile(file, bytes);
  } catch (const std::system_error&) {
    return;
  }
  setModifiedTime(file, std::chrono::system_clock::now() - age);
  makeRoomIn(file.parent());
}

Path CacheFolder::fileOf(const std::string& key) const {
  return root_ / key.substr(0, 2) / key;
}

void CacheFolder::makeRoomIn(const Path& subfolder) const {
  std::vector<std::pair<FileStamp, Path>> files;
  for (FolderReader reader(subfolder); auto entry = reader.next();) {
    if (entry->kind == FileKind::Regular && isNamedByKey(entry->path.fileName()))
      files.emplace_back(stampOf(entry->path), entry->path);
  }
  std::ranges::sort(files, std::greater(), [](const auto& file) { return file.first.modifiedNanoseconds; });
  uint64_t used = 0;
  for (const auto& [stamp, path] : files) {
    used += roomFor(stamp.size);
    if (used > share_) removeTree(path);
  }
}

}  // namespace oclsp
