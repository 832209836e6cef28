#include "driver/worker/private_folder.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.hpp"

namespace oclsp {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view namePrefix = "oclsp-driver-";
constexpr std::string_view randomPart = "XXXXXX";
constexpr std::string_view trialFile = "room";
constexpr std::array<std::string_view, 5> ownNames{"vendors", "tmp", "cache", "work", trialFile};
constexpr int attempts = 5;

std::vector<std::string> temporaryFolders() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen == nullptr || *chosen == '\0') return {"/tmp", "/var/tmp"};
  const std::string folder = canonicalPath(chosen);
  // PoCL passes its folder to the compiler in an unquoted option.
  if (folder.find_first_of(" \t\"'") != std::string::npos) return {"/tmp", "/var/tmp", folder};
  return {folder, "/tmp", "/var/tmp"};
}

/// Not open unless the folder is this user's and nobody else has locked it.
Descriptor lockFolder(const std::string& path) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat facts{};
  const bool own = fstat(folder.get(), &facts) == 0 && facts.st_uid == geteuid();
  return own && flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : Descriptor();
}

/// True at each stage of its life, since a worker may be killed while it fills or removes the folder.
bool looksLikeOurs(const fs::path& folder) {
  const std::string name = folder.filename().string();
  if (!name.starts_with(namePrefix) || name.size() != namePrefix.size() + randomPart.size()) return false;
  std::error_code error;
  if (fs::symlink_status(folder, error).permissions() != fs::perms::owner_all) return false;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::ranges::count(ownNames, entry->path().filename().string()) == 0) return false;
  }
  return !error;
}

void removeAbandoned(const std::string& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error)) {
    if (!looksLikeOurs(entry->path())) continue;
    const Descriptor lock = lockFolder(entry->path().string());
    std::error_code ignored;
    if (lock.get() >= 0) fs::remove_all(entry->path(), ignored);
  }
}

/// Empty, with errno set, if it cannot.
std::string makeLockedFolder(const std::string& parent, Descriptor& lock) {
  // Another worker may sweep the folder away before it is locked. Some file systems have no locks.
  for (int attempt = 1;; ++attempt) {
    std::string path = joinPath(parent, namePrefix).append(randomPart);
    if (mkdtemp(path.data()) == nullptr) return {};
    lock = lockFolder(path);
    if ((lock.get() >= 0 && access(path.c_str(), F_OK) == 0) || attempt == attempts) return path;
    rmdir(path.c_str());
  }
}

/// Returns the errno with which a file of a compiler's usual size cannot be made in `folder`, or 0. Writing
/// shows a quota too, which the free space of the file system does not.
int errorOfWriting(const std::string& folder) {
  static const std::string bytes(256 * 1024, ' ');
  const std::string path = joinPath(folder, trialFile);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (file.get() < 0) return errno;
  unlink(path.c_str());
  const ssize_t written = write(file.get(), bytes.data(), bytes.size());
  return written < 0 ? errno : static_cast<size_t>(written) < bytes.size() ? ENOSPC : 0;
}

}  // namespace

PrivateFolder::PrivateFolder() {
  for (const std::string& parent : temporaryFolders()) {
    removeAbandoned(parent);
    path_ = makeLockedFolder(parent, lock_);
    const int error = path_.empty() ? errno : errorOfWriting(path_);
    if (error == 0) {
      problem_.clear();
      return;
    }
    rmdir(std::exchange(path_, {}).c_str());
    if (!problem_.empty()) continue;
    problem_ = "No temporary files can be made in " + parent + ": " + std::strerror(error) +
               ". Set TMPDIR to a folder that has room and that you can write to.";
  }
}

std::string PrivateFolder::lackOfRoom() const {
  const int error = errorOfWriting(path_);
  if (error == 0) return {};
  return "it cannot write its temporary files in " + std::string(parentOf(path_)) + " (" +
         std::strerror(error) + "); make room there, or set TMPDIR";
}

void PrivateFolder::prepareFor(const std::string& library) const {
  const auto subfolder = [this](std::string_view name) {
    std::string path = joinPath(path_, name);
    mkdir(path.c_str(), S_IRWXU);
    return path;
  };
  const auto set = [](const char* variable, const std::string& value) { setenv(variable, value.c_str(), 1); };

  // A folder is the one form that all loaders take, and older Khronos loaders need the slash.
  const std::string vendors = subfolder("vendors") + "/";
  if (!library.empty()) std::ofstream(vendors + "driver.icd") << library << '\n';
  set("OCL_ICD_VENDORS", vendors);
  set("OCL_ICD_PLATFORM_SORT", "none");
  unsetenv("OCL_ICD_FILENAMES");

  set("TMPDIR", subfolder("tmp"));
  set("XDG_CACHE_HOME", subfolder("tmp"));
  set("POCL_CACHE_DIR", subfolder("cache"));
  set("POCL_KERNEL_CACHE", "0");
  set("CUDA_CACHE_DISABLE", "1");
  set("MESA_SHADER_CACHE_DISABLE", "true");
  set("NEO_CACHE_PERSISTENT", "0");
  set("AMD_COMGR_CACHE", "0");

  std::error_code ignored;
  fs::current_path(subfolder("work"), ignored);
}

void PrivateFolder::clearCache() const {
  std::error_code error;
  for (fs::directory_iterator entry(joinPath(path_, "cache"), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    fs::remove_all(entry->path(), ignored);
  }
}

void PrivateFolder::remove() const {
  // A compiler that is still running may add a file meanwhile.
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::error_code error;
    fs::remove_all(path_, error);
    if (!error) return;
  }
}

}  // namespace oclsp
