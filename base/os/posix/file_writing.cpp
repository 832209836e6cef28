#include "base/os/file_writing.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/posix/posix.hpp"
#include "base/os/process.hpp"

namespace oclsp {

void createFile(const Path& path, std::string_view content) {
  const Descriptor file(open(path.str().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  writeAll(file.get(), content);
}

void createPrivateFolder(const Path& path) {
  mkdir(path.str().c_str(), S_IRWXU);
}

void removeTree(const Path& path) {
  // A process that is still running may add a file meanwhile.
  std::error_code error;
  for (int attempt = 0; attempt < 5; ++attempt) {
    std::filesystem::remove_all(path.str(), error);
    if (!error) return;
  }
}

void setModifiedTime(const Path& path, std::chrono::system_clock::time_point time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const timespec given{seconds.time_since_epoch().count(), std::chrono::nanoseconds(time - seconds).count()};
  const std::array<timespec, 2> accessedAndModified{given, given};
  utimensat(AT_FDCWD, path.str().c_str(), accessedAndModified.data(), AT_SYMLINK_NOFOLLOW);
}

void replaceFile(const Path& path, std::string_view content) {
  const TemporaryFile draft(Path(path.str() + "."));
  const char* draftName = draft.path().str().c_str();
  const Descriptor file(open(draftName, O_WRONLY | O_NOFOLLOW | O_CLOEXEC));
  const mode_t mask = umask(0);
  umask(mask);
  fchmod(file.get(), 0666U & ~mask);
  if (!writeAll(file.get(), content) || fsync(file.get()) != 0 ||
      std::rename(draftName, path.str().c_str()) != 0)
    throwSystemError("cannot write " + path.str());
}

void replacePrivateFile(const Path& path, std::string_view content) {
  const TemporaryFile draft(Path(path.str() + "."));
  writeFile(draft.path(), content);
  if (std::rename(draft.path().str().c_str(), path.str().c_str()) != 0)
    throwSystemError("cannot write " + path.str());
}

void writeFile(const Path& path, std::string_view content) {
  const Descriptor file(open(path.str().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() < 0 || !writeAll(file.get(), content)) throwSystemError("cannot write " + path.str());
}

void withFolderLocked(const Path& folder, const std::function<void()>& action) {
  const Descriptor lock(open(folder.str().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Where the file system has no locks, going on without one is better than doing nothing.
  flock(lock.get(), LOCK_EX);
  action();
}

TemporaryFile::TemporaryFile(const Path& prefix) {
  std::string name = prefix.str() + "XXXXXX";
  const Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (file.get() < 0) throwSystemError("cannot create a file in " + prefix.parent().str());
  path_ = Path(std::move(name));
}

TemporaryFile::~TemporaryFile() {
  unlink(path_.str().c_str());
}

Path temporaryFolder() {
  const Path chosen(environmentVariable("TMPDIR").value_or(""));
  return chosen.empty() ? Path("/tmp") : chosen.canonical();
}

}  // namespace oclsp
