#include "driver/worker/fingerprint.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <span>
#include <string_view>
#include <tuple>

#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "driver/cache/cache_key.hpp"
#include "driver/cache/content_hash.hpp"

namespace oclsp {
namespace {

/// How the variables of drivers and of their compilers begin, in lower case.
constexpr std::string_view driverVariables[] = {
    "__cuda",   "__nv",     "aco_",      "amd_",    "aocl_",    "ccc_",   "cl_",
    "clang_",   "clc_",     "clover_",   "clspv_",  "clvk_",    "cuda_",  "device_lib_path",
    "gallium_", "gpu_",     "hip_",      "hsa_",    "igc_",     "intel_", "llvm_",
    "lp_",      "mali_",    "mesa_",     "neo",     "nir_",     "nv_",    "nvidia_",
    "nvvm_",    "ocl_",     "oclgrind_", "opencl_", "override", "pocl_",  "pvr",
    "roc",      "rusticl_", "vc_",       "viv_",    "volcano_", "xcl_",   "xilinx_",
    "ze_",      "zet_"};

/// How the libraries begin that a driver may load only at its first build, and from another folder.
constexpr std::string_view compilerLibraries[] = {
    "amd_comgr", "clang", "common_clang", "igc", "igdfcl", "llvm", "nvidia-", "nvvm", "opencl-clang"};

bool beginsWithAnyOf(std::string_view name, std::span<const std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [name](std::string_view start) { return name.starts_with(start); });
}

bool isCompilerLibrary(const Path& file) {
  const std::string name = lowercase(file.fileName());
  return beginsWithAnyOf(std::string_view(name).substr(name.starts_with("lib") ? 3 : 0), compilerLibraries);
}

/// All that is loaded, all that lies beside the driver, and the compilers in the folders of libraries.
std::set<Path> compilerFiles(const Path& driver) {
  std::set<Path> files;
  std::set<Path> folders{driver.parent(), Path("/usr/local/lib")};
  for (const Path& loaded : loadedLibraries()) folders.insert(files.insert(loaded).first->parent());
  const std::string searched = environmentVariable("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view folder : split(searched, pathListSeparator)) {
    if (Path(folder).isAbsolute()) folders.insert(Path(folder).canonical());
  }
  for (const Path& folder : folders) {
    const bool takesAll = folder == driver.parent();
    for (FolderReader reader(folder); const auto entry = reader.next();) {
      if (entry->kind == FileKind::Regular && (takesAll || isCompilerLibrary(entry->path)))
        files.insert(entry->path);
    }
  }
  return files;
}

/// The date that a package gives a file survives installing it afresh, as CI does. Flatpak and Nix give all
/// files a date in 1970, so there only the date of the installation tells versions apart.
int64_t dateOf(const FileStamp& stamp) {
  const bool isDated = std::chrono::nanoseconds(stamp.modifiedNanoseconds) > std::chrono::days(1);
  return isDated ? stamp.modifiedNanoseconds : stamp.changedNanoseconds;
}

}  // namespace

std::map<std::string, std::string> compilerVariables() {
  std::map<std::string, std::string> variables = environmentVariables();
  // Nobody knows what a layer reads. With the second, Intel's GPU runtime reads hundreds of unrelated names.
  const bool hasLayer = !environmentVariable("OPENCL_LAYERS").value_or("").empty();
  const bool readsDebugKeys = environmentVariable("NEOReadDebugKeys").has_value();
  std::erase_if(variables, [&](const auto& variable) {
    const std::string name = lowercase(variable.first);
    // The loader's own only say where drivers are registered.
    const bool isOfDriver = beginsWithAnyOf(name, driverVariables) && !name.starts_with("ocl_icd_");
    const bool isDebugKey = readsDebugKeys && name != variable.first && !isInCapitals(variable.first);
    return !hasLayer && !isOfDriver && !isDebugKey;
  });
  return variables;
}

std::string compilerFingerprint(const Path& driver, const std::map<std::string, std::string>& variables,
                                const std::string& unconfined) {
  for (const auto& [spelling, value] : variables) {
    const std::string name = lowercase(spelling);
    const bool holdsOptions = contains(name, "options") || contains(name, "flags");
    if (holdsOptions && beginsWithAnyOf(name, driverVariables) && optionsNameFile(value)) return {};
  }
  Serializer facts;
  facts.write(std::tie(variables, unconfined));
  for (const Path& file : compilerFiles(driver)) {
    const FileStamp stamp = stampOf(file);
    facts.write(std::tuple(file, stamp.size, dateOf(stamp)));
  }
  return contentHash(facts.take());
}

}  // namespace oclsp
