#include "base/os/private_folder.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/file_writing.hpp"
#include "base/os/posix/posix.hpp"

namespace oclsp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view randomPart = "XXXXXX";
constexpr std::string_view trialFile = "room";

std::vector<Path> temporaryFolders() {
  const Path chosen = temporaryFolder();
  // PoCL passes its folder to the compiler in an unquoted option.
  if (chosen.str().find_first_of(" \t\"'") != std::string::npos)
    return {Path("/tmp"), Path("/var/tmp"), chosen};
  return {chosen, Path("/tmp"), Path("/var/tmp")};
}

/// Not open unless the folder is this user's and nobody else has locked it.
Descriptor lockFolder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat facts{};
  const bool own = fstat(folder.get(), &facts) == 0 && facts.st_uid == geteuid();
  return own && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

/// True at each stage of its life, since a process may be killed while it fills or removes the folder.
bool looksLikeOurs(const fs::path& folder, std::string_view prefix,
                   const std::vector<std::string_view>& entries) {
  const std::string name = folder.filename().string();
  if (!name.starts_with(prefix) || name.size() != prefix.size() + randomPart.size()) return false;
  std::error_code error;
  if (fs::symlink_status(folder, error).permissions() != fs::perms::owner_all) return false;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string inner = entry->path().filename().string();
    if (inner != trialFile && std::ranges::count(entries, inner) == 0) return false;
  }
  return !error;
}

void removeAbandoned(const Path& parent, std::string_view prefix,
                     const std::vector<std::string_view>& entries) {
  std::error_code error;
  for (fs::directory_iterator entry(parent.str(), error), end; !error && entry != end;
       entry.increment(error)) {
    if (!looksLikeOurs(entry->path(), prefix, entries)) continue;
    const Descriptor lock = lockFolder(entry->path().string());
    if (lock.get() >= 0) removeTree(Path(entry->path().string()));
  }
}

/// Empty, with errno set, if it cannot.
Path makeLockedFolder(const Path& prefix, Descriptor& lock) {
  constexpr int attempts = 5;
  // Another process may sweep the folder away before it is locked. Some file systems have no locks.
  for (int attempt = 1;; ++attempt) {
    std::string path = prefix.str() + std::string(randomPart);
    if (mkdtemp(path.data()) == nullptr) return {};
    lock = lockFolder(path);
    if ((lock.get() >= 0 && access(path.c_str(), F_OK) == 0) || attempt == attempts) return Path(path);
    rmdir(path.c_str());
  }
}

/// Returns the errno with which a file of a compiler's usual size cannot be made in `folder`, or 0. Writing
/// shows a quota too, which the free space of the file system does not.
int errorOfWriting(const Path& folder) {
  static const std::string bytes(256 * 1024, ' ');
  const std::string path = (folder / trialFile).str();
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file.get() < 0) return errno;
  unlink(path.c_str());
  const ssize_t written = write(file.get(), bytes.data(), bytes.size());
  return written < 0 ? errno : static_cast<size_t>(written) < bytes.size() ? ENOSPC : 0;
}

}  // namespace

PrivateFolder::PrivateFolder(std::string_view prefix, const std::vector<std::string_view>& entries) {
  for (const Path& parent : temporaryFolders()) {
    removeAbandoned(parent, prefix, entries);
    Descriptor lock;
    path_ = makeLockedFolder(parent / prefix, lock);
    const int error = path_.empty() ? errno : errorOfWriting(path_);
    if (error == 0) {
      // The lock shows that the folder is in use, so it is held until the process ends.
      lock.release();
      problem_.clear();
      return;
    }
    rmdir(std::exchange(path_, {}).str().c_str());
    if (!problem_.empty()) continue;
    problem_ = "No temporary files can be made in " + parent.str() + ": " + std::strerror(error) +
               ". Set TMPDIR to a folder that has room and that you can write to.";
  }
}

std::string PrivateFolder::lackOfRoom() const {
  const int error = errorOfWriting(path_);
  if (error == 0) return {};
  return "it cannot write its temporary files in " + path_.parent().str() + " (" + std::strerror(error) +
         "); make room there, or set TMPDIR";
}

}  // namespace oclsp
