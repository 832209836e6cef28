#include "driver/worker/driver_environment.hpp"

#include <string_view>

#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/os/process.hpp"

namespace oclsp {

PrivateFolder makeWorkerFolder() {
  return {"oclsp-driver-", {"vendors", "tmp", "cache", "work"}};
}

void prepareEnvironment(const Path& folder, const std::string& library) {
  const auto subfolder = [&folder](std::string_view name) {
    createPrivateFolder(folder / name);
    return folder / name;
  };
  const Path vendors = subfolder("vendors");
  if (!library.empty()) createFile(vendors / "driver.icd", library + '\n');
  // A folder is the one form that all loaders take, and older Khronos loaders need the slash.
  setEnvironmentVariable("OCL_ICD_VENDORS", vendors.str() + "/");
  setEnvironmentVariable("OCL_ICD_PLATFORM_SORT", "none");
  setEnvironmentVariable("OCL_ICD_FILENAMES", std::nullopt);

  for (const char* name : {"TMPDIR", "TMP", "TEMP", "XDG_CACHE_HOME"})
    setEnvironmentVariable(name, subfolder("tmp").str());
  setEnvironmentVariable("POCL_CACHE_DIR", subfolder("cache").str());
  setEnvironmentVariable("POCL_KERNEL_CACHE", "0");
  setEnvironmentVariable("CUDA_CACHE_DISABLE", "1");
  setEnvironmentVariable("MESA_SHADER_CACHE_DISABLE", "true");
  setEnvironmentVariable("NEO_CACHE_PERSISTENT", "0");
  setEnvironmentVariable("AMD_COMGR_CACHE", "0");
  setWorkingDirectory(subfolder("work"));
}

void clearDriverCache(const Path& folder) {
  for (FolderReader cache(folder / "cache"); const auto entry = cache.next();) removeTree(entry->path);
}

}  // namespace oclsp
