#include "driver/worker/registrations.hpp"

#include <set>
#include <string>
#include <string_view>

#include "base/os/driver_registry.hpp"
#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/worker/opencl_functions.hpp"

namespace oclsp {
namespace {

using wire::RegisteredDriver;

Path pathInVariable(const char* name) {
  return Path(environmentVariable(name).value_or(""));
}

/// Makes a relative path absolute, since the worker changes its folder before it loads the library.
std::string anchored(std::string_view library) {
  return !Path(library).parent().empty() ? (workingDirectory() / library).str() : std::string(library);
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
  // A loader that is installed in a prefix of its own, as conda-forge's and Homebrew's are, looks there.
  std::vector<Path> prefixes{Path("/opt/homebrew"), Path("/usr/local")};
  if (thisSystem == System::Linux)
    prefixes = {fileOfFunction("clGetPlatformIDs", opencl::loadSystemLibrary()).parent().parent()};
  for (const Path& prefix : prefixes) {
    if (Path own = prefix / "etc/OpenCL/vendors"; own.isAbsolute() && isFolder(own)) return own;
  }
  return Path("/etc/OpenCL/vendors");
}

/// The forms of OCL_ICD_VENDORS are those of ocl-icd, which include the Khronos loader's.
[[maybe_unused]] void addVendors(std::vector<RegisteredDriver>& drivers) {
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
  const std::string libraries = environmentVariable("OCL_ICD_FILENAMES").value_or("");
  for (const std::string_view library : split(libraries, pathListSeparator)) {
    drivers.push_back({"OCL_ICD_FILENAMES", anchored(library)});
  }
  if constexpr (thisSystem == System::Windows) {
    for (const RegistryDriver& driver : driversInRegistry())
      drivers.push_back({driver.place, driver.library});
  } else {
    addVendors(drivers);
  }

  std::set<Path> seen;
  std::erase_if(drivers, [&seen](const RegisteredDriver& driver) {
    const Path library(driver.library);
    return !library.empty() && !seen.insert(library.isAbsolute() ? library.canonical() : library).second;
  });
  // Apple's framework is a driver that no file registers.
  if (thisSystem == System::MacOs && pathInVariable("OCL_ICD_VENDORS").empty())
    drivers.insert(drivers.begin(), {"macOS", opencl::appleFramework});
  // OpenCL.dll also asks the kernel for drivers, which a virtual machine's registry does not show.
  if (seen.empty() || thisSystem == System::Windows) drivers.push_back({"the OpenCL library"});
  return drivers;
}

std::string adviceOnMissingLoader() {
  if (thisSystem == System::MacOs || !opencl::loadSystemLibrary().empty()) return {};
  if (thisSystem == System::Windows) return "OpenCL.dll comes with each driver, so install yours again.";
  constexpr PackageNames loader{
      .apt = "ocl-icd-libopencl1", .dnf = "ocl-icd", .zypper = "libOpenCL1", .pacman = "ocl-icd"};
  return installAdvice("it", loader) + ".";
}

std::string adviceOnMissingDriver() {
  if (thisSystem == System::Windows) {
    return "Install the graphics driver from your GPU's maker, since the one from Windows Update may lack "
           "OpenCL. To build on the CPU, install Intel's CPU Runtime for OpenCL Applications.";
  }
  constexpr PackageNames pocl{
      .apt = "pocl-opencl-icd", .dnf = "pocl", .zypper = "pocl", .pacman = "pocl", .brew = "pocl"};
  return installAdvice("the OpenCL driver of your GPU, or PoCL to build on the CPU", pocl) + ".";
}

}  // namespace oclsp
