#include "driver/worker/registrations.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <system_error>

#include <dlfcn.h>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

using wire::Registration;

constexpr std::string_view systemFolder = "/etc/OpenCL/vendors";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The worker changes its folder before it loads the library.
std::string anchored(std::string_view library) {
  return contains(library, "/") ? joinPath(workingDirectory(), library) : std::string(library);
}

Registration readRegistration(const std::string& file) {
  constexpr size_t longest = 65536;
  const FileContent content = readFile(file, longest);
  if (!content.bytes) return {file, "", "the file cannot be read: " + content.problem};
  const auto lines = split(trim(*content.bytes), '\n');
  if (lines.empty()) return {file, "", "the file is empty"};
  return {file, anchored(trim(lines.front()))};
}

void addFolder(const std::string& folder, std::vector<Registration>& drivers) {
  std::set<std::string> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".icd") files.insert(entry->path().string());
  }
  for (const std::string& file : files) drivers.push_back(readRegistration(file));
}

/// A loader that is installed in a prefix of its own, as conda-forge's is, looks for drivers there.
std::string loaderPrefix() {
  Dl_info loader{};
  if (dladdr(dlsym(RTLD_NEXT, "clGetPlatformIDs"), &loader) == 0) return {};
  const std::string library = canonicalPath(loader.dli_fname);
  const std::string_view prefix = parentOf(parentOf(library));
  return prefix == "/" ? "" : std::string(prefix);
}

std::string defaultFolder() {
  std::string chosen = variable("OPENCL_VENDOR_PATH");
  if (!chosen.empty()) return chosen;
  const std::string own = loaderPrefix() + std::string(systemFolder);
  return stampOf(own).kind == FileKind::Folder ? own : std::string(systemFolder);
}

/// The forms of OCL_ICD_VENDORS are those of ocl-icd, which include the Khronos loader's.
void addVendors(std::vector<Registration>& drivers) {
  const std::string chosen = variable("OCL_ICD_VENDORS");
  if (chosen.empty()) return addFolder(defaultFolder(), drivers);
  const FileKind kind = stampOf(chosen).kind;
  if (kind == FileKind::Folder) return addFolder(chosen, drivers);
  if (chosen.ends_with(".icd")) {
    const std::string registered = joinPath(defaultFolder(), chosen);
    const bool isRegistered = !contains(chosen, "/") && stampOf(registered).kind == FileKind::Regular;
    drivers.push_back(readRegistration(isRegistered ? registered : chosen));
  } else if (kind == FileKind::Regular || contains(fileNameOf(chosen), ".so")) {
    drivers.push_back({"OCL_ICD_VENDORS", anchored(chosen)});
  }
}

}  // namespace

std::vector<Registration> registeredDrivers() {
  std::vector<Registration> drivers;
#ifdef __APPLE__
  drivers.push_back({"macOS", "/System/Library/Frameworks/OpenCL.framework/OpenCL"});
#endif
  const std::string libraries = variable("OCL_ICD_FILENAMES");
  for (const std::string_view library : split(libraries, ':')) {
    drivers.push_back({"OCL_ICD_FILENAMES", anchored(library)});
  }
  addVendors(drivers);

  std::set<std::string> seen;
  std::erase_if(drivers, [&seen](const Registration& driver) {
    const std::string& library = driver.library;
    return !library.empty() && !seen.insert(isAbsolute(library) ? canonicalPath(library) : library).second;
  });
  if (seen.empty()) drivers.push_back({"the OpenCL library"});
  return drivers;
}

}  // namespace oclsp
