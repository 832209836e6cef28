#include "base/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <memory>
#include <set>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

FileContent tooLarge(size_t maxBytes) {
  return {{}, "it is larger than the limit of " + readableBytes(maxBytes)};
}

/// The size is only a hint: files in /proc claim to be empty, and others grow.
FileContent readAll(int descriptor, size_t sizeHint, size_t maxBytes) {
  std::string bytes(sizeHint + 1, '\0');
  size_t filled = 0;
  while (true) {
    if (filled > maxBytes) return tooLarge(maxBytes);
    if (filled == bytes.size()) bytes.resize(filled * 2 + 4096);
    const ssize_t count = read(descriptor, &bytes[filled], bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return {{}, lowercase(std::strerror(errno))};
    if (count > 0) filled += static_cast<size_t>(count);
  }
  bytes.resize(filled);
  return {std::move(bytes), {}};
}

bool isSkippedFolder(std::string_view name) {
  return name.starts_with('.') || name == "node_modules";
}

/// What macOS and Emacs leave beside a file, under a name with the same ending.
bool isSideFile(std::string_view name) {
  return name.starts_with("._") || name.starts_with(".#");
}

FileKind kindOf(const dirent& entry, const std::string& path) {
  if (entry.d_type == DT_REG) return FileKind::Regular;
  return entry.d_type == DT_DIR ? FileKind::Folder : stampOf(path).kind;
}

}  // namespace

FileStamp stampOf(const std::string& path) {
  struct stat status{};
  if (contains(path, {"\0", 1})) return {};
  if (stat(path.c_str(), &status) != 0) return {errno == ELOOP ? FileKind::LinkLoop : FileKind::Missing};
  if (S_ISDIR(status.st_mode)) return {FileKind::Folder};
  if (!S_ISREG(status.st_mode)) return {FileKind::Special};
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  return {FileKind::Regular, static_cast<uint64_t>(status.st_size), status.st_ino,
          changed.tv_sec * 1'000'000'000LL + changed.tv_nsec};
}

FileContent readFile(const std::string& path, size_t maxBytes) {
  const FileStamp stamp = stampOf(path);
  switch (stamp.kind) {
    case FileKind::Folder:
      return {{}, "it is a folder"};
    case FileKind::Special:
      return {{}, "it is not a regular file"};
    case FileKind::LinkLoop:
      return {{}, "its symbolic links form a loop"};
    case FileKind::Missing:
    case FileKind::Regular:
      break;
  }
  if (stamp.size > maxBytes) return tooLarge(maxBytes);
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return {{}, lowercase(std::strerror(errno))};
  FileContent content = readAll(descriptor, stamp.size, maxBytes);
  close(descriptor);
  return content;
}

bool walkSkips(std::string_view folder, std::string_view inner) {
  return std::ranges::any_of(split(inner.substr(folder.size()), '/'), isSkippedFolder);
}

void walkFiles(const std::string& folder, bool recursive, const std::function<bool(std::string)>& visit) {
  // Links wait until the real folders are done, so that a file is met under its own path if it has one.
  std::deque<std::string> folders{folder};
  std::deque<std::string> linkedFolders;
  std::set<std::pair<dev_t, ino_t>> entered;
  while (!folders.empty() || !linkedFolders.empty()) {
    auto& queue = folders.empty() ? linkedFolders : folders;
    const std::string current = std::move(queue.front());
    queue.pop_front();
    const std::unique_ptr<DIR, void (*)(DIR*)> stream(opendir(current.c_str()),
                                                      [](DIR* open) { closedir(open); });
    struct stat status{};
    if (!stream || fstat(dirfd(stream.get()), &status) != 0) continue;
    if (!entered.emplace(status.st_dev, status.st_ino).second) continue;
    while (const dirent* entry = readdir(stream.get())) {
      const std::string_view name = entry->d_name;
      std::string path = joinPath(current, name);
      const FileKind kind = kindOf(*entry, path);
      if (kind == FileKind::Regular) {
        if (!isSideFile(name) && !visit(std::move(path))) return;
      } else if (kind == FileKind::Folder && recursive && !isSkippedFolder(name)) {
        if (entry->d_type != DT_LNK) {
          folders.push_back(std::move(path));
        } else if (!isWithin(folder, canonicalPath(path))) {
          linkedFolders.push_back(std::move(path));
        }
      }
    }
  }
}

}  // namespace oclsp
