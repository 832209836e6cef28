#include "driver/device/offline.hpp"

#include "base/os/system.hpp"

namespace oclsp {

std::string_view vendorName(OfflineVendor vendor) {
  return vendor == OfflineVendor::Amd ? "amd" : "intel";
}

std::optional<OfflineVendor> offlineVendorOf(std::string_view pattern) {
  for (const OfflineVendor vendor : offlineVendors) {
    if (pattern.starts_with(std::string(vendorName(vendor)) + "@")) return vendor;
  }
  return std::nullopt;
}

std::string_view offlineCompilerName(OfflineVendor vendor) {
  return vendor == OfflineVendor::Amd ? "AMD's offline compiler (comgr)" : "Intel's offline compiler (ocloc)";
}

std::string offlineCompilerAdvice(OfflineVendor vendor) {
  const bool amd = vendor == OfflineVendor::Amd;
  const std::string install =
      amd ? installAdvice("comgr, which is a part of ROCm,",
                          {.apt = "libamd-comgr2", .dnf = "rocm-comgr", .pacman = "comgr"})
          : installAdvice(
                "ocloc, which comes with Intel's GPU driver,",
                {.apt = "intel-opencl-icd", .dnf = "intel-ocloc", .pacman = "intel-compute-runtime"});
  return install + (install.ends_with(',') ? "" : ",") + " or give the path of its library as \"" +
         (amd ? "comgr" : "ocloc") + R"(" under "libraries" in your own settings.)";
}

}  // namespace oclsp
