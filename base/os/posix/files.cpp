#include "base/os/files.hpp"

#include <cerrno>
#include <filesystem>
#include <string>
#include <utility>

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/native.hpp"
#include "base/strings.hpp"

namespace oclsp {

Path Path::canonical() const {
  const std::filesystem::path absolute = isAbsolute() ? text_ : (workingDirectory() / text_).text_;
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
  std::string canonical = (error ? absolute.lexically_normal() : resolved).generic_string();
  if (canonical.size() > 1 && canonical.ends_with('/')) canonical.pop_back();
  return Path(std::move(canonical));
}

Path workingDirectory() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::current_path(error);
  return Path(error ? "/" : folder.generic_string());
}

void setWorkingDirectory(const Path& folder) {
  std::error_code ignored;
  std::filesystem::current_path(folder.str(), ignored);
}

FileStamp stampOf(const Path& path) {
  struct stat status{};
  if (contains(path.str(), {"\0", 1})) return {};
  if (stat(path.str().c_str(), &status) != 0)
    return {errno == ELOOP ? FileKind::LinkLoop : FileKind::Missing};
  if (S_ISDIR(status.st_mode)) return {FileKind::Folder};
  if (!S_ISREG(status.st_mode)) return {FileKind::Special};
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
  const timespec modified = status.st_mtimespec;
#else
  const timespec changed = status.st_ctim;
  const timespec modified = status.st_mtim;
#endif
  // Unsigned, since a date after 2262 does not fit.
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000U +
                                static_cast<uint64_t>(time.tv_nsec));
  };
  return {FileKind::Regular, static_cast<uint64_t>(status.st_size), status.st_ino, nanoseconds(changed),
          nanoseconds(modified)};
}

bool isOwnFolder(const Path& path) {
  struct stat status{};
  return stat(path.str().c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Descriptor openForReading(const Path& path, bool mayWait) {
  return Descriptor(open(path.str().c_str(), O_RDONLY | O_CLOEXEC | (mayWait ? 0 : O_NONBLOCK)));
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

std::string identityOfFolder(const Path& folder) {
  struct stat status{};
  if (stat(folder.str().c_str(), &status) != 0) return {};
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

bool matchesWildcards(std::string_view pattern, std::string_view name) {
  return fnmatch(std::string(pattern).c_str(), std::string(name).c_str(), 0) == 0;
}

}  // namespace oclsp
