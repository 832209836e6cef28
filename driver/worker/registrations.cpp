#include "driver/worker/registrations.hpp"

#include <set>
#include <string>
#include <string_view>

#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

using wire::RegisteredDriver;

Path pathInVariable(const char* name) {
  return Path(environmentVariable(name).value_or(""));
}

/// Makes a relative path absolute, since the worker changes its folder before it loads the library.
std::string anchored(std::string_view library) {
  return contains(library, "/") ? (workingDirectory() / library).str() : std::string(library);
}

RegisteredDriver readRegistration(const Path& file) {
  constexpr size_t longest = 65536;
  const FileContent content = readFile(file, longest);
  if (!content.bytes) return {file.str(), "", "the file cannot be read: " + content.problem};
  const auto lines = split(trim(*content.bytes), '\n');
  if (lines.empty()) return {file.str(), "", "the file is empty"};
  return {file.str(), anchored(trim(lines.front()))};
}

void addFolder(const Path& folder, std::vector<RegisteredDriver>& drivers) {
  std::set<Path> files;
  for (FolderReader reader(folder); const auto entry = reader.next();) {
    if (entry->path.str().ends_with(".icd") && entry->path.fileName() != ".icd") files.insert(entry->path);
  }
  for (const Path& file : files) drivers.push_back(readRegistration(file));
}

Path defaultFolder() {
  if (Path chosen = pathInVariable("OPENCL_VENDOR_PATH"); !chosen.empty()) return chosen;
  // A loader that is installed in a prefix of its own, as conda-forge's is, looks for drivers there.
  const Path own = fileOfFunction("clGetPlatformIDs").parent().parent() / "etc/OpenCL/vendors";
  return own.isAbsolute() && isFolder(own) ? own : Path("/etc/OpenCL/vendors");
}

/// The forms of OCL_ICD_VENDORS are those of ocl-icd, which include the Khronos loader's.
void addVendors(std::vector<RegisteredDriver>& drivers) {
  const Path chosen = pathInVariable("OCL_ICD_VENDORS");
  if (chosen.empty()) return addFolder(defaultFolder(), drivers);
  if (isFolder(chosen)) return addFolder(chosen, drivers);
  if (chosen.str().ends_with(".icd")) {
    const Path registered = defaultFolder() / chosen.str();
    const bool isRegistered = chosen.parent().empty() && isRegularFile(registered);
    drivers.push_back(readRegistration(isRegistered ? registered : chosen));
  } else if (isRegularFile(chosen) || contains(chosen.fileName(), ".so")) {
    drivers.push_back({"OCL_ICD_VENDORS", anchored(chosen.str())});
  }
}

}  // namespace

std::vector<RegisteredDriver> registeredDrivers() {
  std::vector<RegisteredDriver> drivers;
#ifdef __APPLE__
  drivers.push_back({"macOS", "/System/Library/Frameworks/OpenCL.framework/OpenCL"});
#endif
  const std::string libraries = environmentVariable("OCL_ICD_FILENAMES").value_or("");
  for (const std::string_view library : split(libraries, ':')) {
    drivers.push_back({"OCL_ICD_FILENAMES", anchored(library)});
  }
  addVendors(drivers);

  std::set<Path> seen;
  std::erase_if(drivers, [&seen](const RegisteredDriver& driver) {
    const Path library(driver.library);
    return !library.empty() && !seen.insert(library.isAbsolute() ? library.canonical() : library).second;
  });
  if (seen.empty()) drivers.push_back({"the OpenCL library"});
  return drivers;
}

}  // namespace oclsp
