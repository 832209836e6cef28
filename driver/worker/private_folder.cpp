#include "driver/worker/private_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <system_error>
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

void removeAbandoned(const std::string& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    // A worker registers its driver only after it has taken its lock.
    if (!path.filename().string().starts_with(namePrefix) ||
        !fs::exists(path / "vendors/driver.icd", ignored))
      continue;
    if (lockFolder(path.string()).get() >= 0) fs::remove_all(path, ignored);
  }
}

}  // namespace

PrivateFolder::PrivateFolder() {
  for (const std::string& parent : temporaryFolders()) {
    std::string path = joinPath(parent, namePrefix) + "XXXXXX";
    if (mkdtemp(path.data()) != nullptr) {
      path_ = path;
      problem_.clear();
      lock_ = lockFolder(path);
      removeAbandoned(parent);
      return;
    }
    if (!problem_.empty()) continue;
    const std::string cause = std::strerror(errno);
    problem_ = "No temporary folder can be made in " + parent + ": " + cause +
               ". Set TMPDIR to a folder that you can write to.";
  }
}

void PrivateFolder::confineDriver(const std::string& library) const {
  const auto subfolder = [this](std::string_view name) {
    std::string path = joinPath(path_, name);
    mkdir(path.c_str(), S_IRWXU);
    return path;
  };
  const auto set = [](const char* variable, const std::string& value) { setenv(variable, value.c_str(), 1); };

  // A folder is the one form that all loaders take, and older Khronos loaders need the slash.
  const std::string vendors = subfolder("vendors") + "/";
  std::ofstream(vendors + "driver.icd") << library << '\n';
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
  constexpr int attempts = 5;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::error_code error;
    fs::remove_all(path_, error);
    if (!error) return;
  }
}

}  // namespace oclsp
