#include "base/os/files.hpp"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <set>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/posix.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

FileContent tooLarge(size_t maxBytes) {
  return {{}, "it is larger than the limit of " + readableBytes(maxBytes)};
}

/// Takes a failed `open` too. The size is only a hint: files in /proc claim to be empty, and others grow.
FileContent readAll(int descriptor, size_t sizeHint, size_t maxBytes) {
  if (descriptor < 0) return {{}, errorText(errno)};
  std::string bytes(sizeHint + 1, '\0');
  size_t filled = 0;
  while (true) {
    if (filled > maxBytes) return tooLarge(maxBytes);
    if (filled == bytes.size()) bytes.resize(filled * 2 + 4096);
    const ssize_t count = read(descriptor, &bytes[filled], bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return {{}, errorText(errno)};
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

}  // namespace

FileStamp stampOf(const Path& path) {
  struct stat status{};
  if (contains(path.str(), {"\0", 1})) return {};
  if (stat(path.str().c_str(), &status) != 0)
    return {errno == ELOOP ? FileKind::LinkLoop : FileKind::Missing};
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

bool isRegularFile(const Path& path) {
  return stampOf(path).kind == FileKind::Regular;
}

bool isFolder(const Path& path) {
  return stampOf(path).kind == FileKind::Folder;
}

FileContent readFile(const Path& path, size_t maxBytes) {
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
  const Descriptor file(open(path.str().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return readAll(file.get(), stamp.size, maxBytes);
}

DecodedText readText(const Path& path, size_t maxBytes) {
  const FileContent content = readFile(path, maxBytes);
  return content.bytes ? decodeText(*content.bytes) : DecodedText{{}, content.problem};
}

FileContent readStream(const Path& path, size_t maxBytes) {
  const Descriptor file(open(path.str().c_str(), O_RDONLY | O_CLOEXEC));
  return readAll(file.get(), 0, maxBytes);
}

FileContent readStandardInput(size_t maxBytes) {
  return readAll(STDIN_FILENO, 0, maxBytes);
}

FolderReader::FolderReader(Path folder)
    : folder_(std::move(folder)),
      stream_(opendir(folder_.str().c_str()), [](void* stream) { closedir(static_cast<DIR*>(stream)); }) {}

std::optional<FolderEntry> FolderReader::next() {
  while (const dirent* found = stream_ ? readdir(static_cast<DIR*>(stream_.get())) : nullptr) {
    const std::string_view name = found->d_name;
    if (name == "." || name == "..") continue;
    Path path = folder_ / name;
    if (found->d_type == DT_REG) return FolderEntry{std::move(path), FileKind::Regular};
    if (found->d_type == DT_DIR) return FolderEntry{std::move(path), FileKind::Folder};
    // Some file systems give no type, even for a link.
    struct stat status{};
    const bool isLink = lstat(path.str().c_str(), &status) == 0 && S_ISLNK(status.st_mode);
    return FolderEntry{path, stampOf(path).kind, isLink};
  }
  return std::nullopt;
}

bool walkSkips(const Path& folder, const Path& inner) {
  return std::ranges::any_of(split(std::string_view(inner.str()).substr(folder.str().size()), '/'),
                             isSkippedFolder);
}

void walkFiles(const Path& folder, bool recursive, const std::function<bool(Path)>& visit) {
  // Links wait until the real folders are done, so that a file is met under its own path if it has one.
  std::deque<Path> folders{folder};
  std::deque<Path> linkedFolders;
  std::set<std::pair<dev_t, ino_t>> entered;
  while (!folders.empty() || !linkedFolders.empty()) {
    auto& queue = folders.empty() ? linkedFolders : folders;
    const Path current = std::move(queue.front());
    queue.pop_front();
    struct stat status{};
    if (stat(current.str().c_str(), &status) != 0 || !entered.emplace(status.st_dev, status.st_ino).second)
      continue;
    for (FolderReader reader(current); auto entry = reader.next();) {
      const std::string_view name = entry->path.fileName();
      if (entry->kind == FileKind::Regular) {
        if (!isSideFile(name) && !visit(std::move(entry->path))) return;
      } else if (entry->kind == FileKind::Folder && recursive && !isSkippedFolder(name)) {
        if (!entry->isLink) {
          folders.push_back(std::move(entry->path));
        } else if (!folder.isWithin(entry->path.canonical())) {
          linkedFolders.push_back(std::move(entry->path));
        }
      }
    }
  }
}

}  // namespace oclsp
