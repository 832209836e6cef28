#include "lsp/cli/doctor/driver_findings.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Empty if it is in none of the usual places.
std::string installedLibrary(std::string_view name) {
  const std::string folders = environmentVariable("LD_LIBRARY_PATH").value_or("") +
                              ":/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib64:/usr/lib"
                              ":/usr/local/lib:/usr/local/nvidia/lib64:/opt/rocm/lib";
  for (const std::string_view folder : split(folders, ':')) {
    if (const Path path = Path(folder) / name; isRegularFile(path)) return path.str();
  }
  return {};
}

std::string howToRegister(std::string_view library, std::string_view registration) {
  const std::string chosen = environmentVariable("OCL_ICD_VENDORS").value_or("");
  if (chosen.empty()) {
    return fmt::format("Register it: write the line \"{}\" to /etc/OpenCL/vendors/{}.", library,
                       registration);
  }
  return fmt::format(
      "OCL_ICD_VENDORS limits the drivers to {}. Unset it, or write the line \"{}\" to {} there.", chosen,
      library, registration);
}

void findUnregisteredDrivers(const DeviceListing& listing, std::vector<DoctorFinding>& findings) {
  struct GpuDriver {
    std::string_view vendor;
    std::string_view library;
    std::string_view registration;
  };
  constexpr std::array<GpuDriver, 3> known{{{"NVIDIA", "libnvidia-opencl.so.1", "nvidia.icd"},
                                            {"AMD", "libamdocl64.so", "amdocl64.icd"},
                                            {"Intel", "intel-opencl/libigdrcl.so", "intel.icd"}}};
  for (const GpuDriver& gpu : known) {
    const std::string_view name = fileNameOf(gpu.library);
    const auto registers = [name](const DriverReport& driver) {
      return contains(driver.library, name.substr(0, name.find('.')));
    };
    const std::string library = installedLibrary(gpu.library);
    if (library.empty() || std::ranges::any_of(listing.drivers, registers)) continue;
    findings.push_back({DoctorStep::Drivers, Health::Obstacle,
                        fmt::format("the {} GPU driver is installed but not registered", gpu.vendor),
                        howToRegister(library, gpu.registration)});
  }
}

std::string adviceForUnloadable(const DriverReport& driver) {
  const bool notFound = contains(driver.problem, "No such file");
  if (extensionOf(driver.library) == ".dll") {
    return notFound ? "The library is missing. Install the driver again, or delete that entry with regedit."
                    : "Install the driver again or update it, with the installer from the device's maker.";
  }
  if (driver.registration == "the OpenCL library") return "Install your driver again or update it.";
  if (driver.library.empty()) return "Write the path of the driver's library into that file, or delete it.";
  if (notFound && contains(driver.problem, driver.library + ":")) {
    return "The library is missing. Install the driver again, correct the path in that file, or delete it.";
  }
  if (notFound)
    return "Install the library that the driver depends on, or add its folder to LD_LIBRARY_PATH.";
  if (contains(driver.problem, "ELFCLASS"))
    return "The library is for another word size. Install the 64-bit one.";
  return "Install the driver again or update it. If you do not need it, delete that file.";
}

std::string adviceForEmptyPlatform(const DriverReport& driver, std::string_view platform) {
  if (platform == "rusticl") {
    return "Rusticl shows only the devices that are enabled. Set RUSTICL_ENABLE to the Mesa driver: "
           "radeonsi, iris, or llvmpipe for the CPU.";
  }
  if (extensionOf(driver.library) == ".dll")
    return "Check in the Device Manager that the hardware is present and enabled, and update its driver.";
  return "Check that the hardware is present, and that you may open its device file, which for most GPUs "
         "takes the group \"render\" or \"video\".";
}

/// oclsp trims the library's name, but the ICD loader takes the file's first line exactly as it is.
void findStraySpace(const DriverReport& driver, std::vector<DoctorFinding>& findings) {
  constexpr size_t longest = 65536;
  if (!driver.registration.ends_with(".icd") || driver.library.empty()) return;
  const std::string content = readFile(Path(driver.registration), longest).bytes.value_or("");
  const std::string_view line = std::string_view(content).substr(0, content.find('\n'));
  if (content.empty() || (!line.empty() && line == trim(line))) return;
  findings.push_back(
      {DoctorStep::Drivers, Health::Warning,
       fmt::format(
           "{} has {}, so your programs will not see this driver, although oclsp does", driver.registration,
           line.ends_with('\r') ? "a Windows line ending (CRLF)" : "white space around the library's name"),
       fmt::format("Save that file with just the line \"{}\" and a Unix line ending (LF).", driver.library),
       "your programs will not see every driver"});
}

DoctorFinding examineConfinement(const DeviceListing& listing) {
  const auto isUnconfined = [](const DriverReport& driver) { return !driver.unconfined.empty(); };
  const auto unconfined = std::ranges::find_if(listing.drivers, isUnconfined);
  if (unconfined == listing.drivers.end()) {
    return {DoctorStep::Confinement, Health::Good,
            "in force: compilers cannot write your files, use the network or signal other processes"};
  }
  return {DoctorStep::Confinement, Health::Warning, "not in force: " + unconfined->unconfined,
          "Compilers run with your rights. Take care with projects that you have not read."};
}

void examineDriver(const DriverReport& driver, std::vector<DoctorFinding>& findings) {
  const std::string name = driver.registration + (driver.library.empty() ? "" : " names " + driver.library);
  if (!driver.problem.empty()) {
    findings.push_back({DoctorStep::Drivers, Health::Obstacle,
                        fmt::format("{}, which cannot be used: {}", name, driver.problem),
                        adviceForUnloadable(driver)});
    return;
  }
  findings.push_back({DoctorStep::Drivers, Health::Good, name});
  for (const std::string& platform : driver.platforms) {
    findings.push_back({DoctorStep::Platforms, Health::Good, platform});
    if (driver.deviceCount > 0) continue;
    findings.push_back({DoctorStep::Devices, Health::Obstacle,
                        fmt::format("the platform {} has no device", platform),
                        adviceForEmptyPlatform(driver, platform)});
  }
}

DoctorFinding noDrivers(const Machine& machine) {
  const bool readsVariable = machine.remote.empty() && thisSystem != System::Windows;
  const std::string chosen = readsVariable ? environmentVariable("OCL_ICD_VENDORS").value_or("") : "";
  const std::string place = chosen.empty() ? "" : " in " + chosen + ", which OCL_ICD_VENDORS names";
  return {DoctorStep::Drivers, Health::Obstacle, "no OpenCL driver is registered" + place,
          machine.listing.driverAdvice};
}

DoctorFinding examineLoader(const DeviceListing& listing) {
  if (listing.loaderAdvice.empty())
    return {DoctorStep::Loader, Health::Good, "the OpenCL loader is installed"};
  return {DoctorStep::Loader, Health::Warning,
          "the OpenCL loader is not installed. oclsp calls the drivers itself, but your programs need it",
          listing.loaderAdvice, "your programs will not start"};
}

std::vector<DoctorFinding> examineListing(const Machine& machine) {
  const DeviceListing& listing = machine.listing;
  if (!listing.problem.empty()) return {{DoctorStep::Loader, Health::Obstacle, listing.problem}};
  std::vector<DoctorFinding> findings{examineLoader(listing)};
  if (machine.remote.empty()) findUnregisteredDrivers(listing, findings);
  if (listing.drivers.empty()) findings.push_back(noDrivers(machine));
  for (const DriverReport& driver : listing.drivers) {
    examineDriver(driver, findings);
    if (machine.remote.empty()) findStraySpace(driver, findings);
  }
  for (const DevicePtr& device : listing.devices) {
    findings.push_back({DoctorStep::Devices, Health::Good,
                        fmt::format("{}: {}, driver {}", device->label(), device->type(),
                                    device->text("CL_DRIVER_VERSION"))});
  }
  if (!listing.devices.empty()) findings.push_back(examineConfinement(listing));
  return findings;
}

}  // namespace

std::vector<DoctorFinding> findDriversHiddenFromHosts(const DeviceListing& alone,
                                                      const DeviceListing& inHost) {
  std::vector<DoctorFinding> findings;
  for (const DriverReport& driver : inHost.drivers) {
    const auto usual = std::ranges::find(alone.drivers, driver.library, &DriverReport::library);
    if (driver.deviceCount > 0 || usual == alone.drivers.end() || usual->deviceCount == 0) continue;
    findings.push_back(
        {DoctorStep::Drivers, Health::Warning,
         fmt::format(
             "{} works for oclsp, but not in a program that has loaded the system's libstdc++, as hosts "
             "in C++ and Python have: {}",
             driver.library, driver.problem),
         "Start your host with LD_PRELOAD set to the newer libstdc++.so.6 that came with the driver.",
         "hosts in C++ or Python will not see every driver"});
  }
  return findings;
}

std::vector<DoctorFinding> examineDrivers(const Machine& machine) {
  std::vector<DoctorFinding> findings = examineListing(machine);
  if (machine.remote.empty()) return findings;
  for (DoctorFinding& finding : findings) finding.text = machine.remote + ": " + finding.text;
  return findings;
}

}  // namespace oclsp
