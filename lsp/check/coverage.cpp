#include "lsp/check/coverage.hpp"

#include <algorithm>

namespace oclsp {

void CoverageMap::add(const Builder& builder, const std::string& path) {
  Coverage& coverage = files_[path];
  addDevice(coverage.devices, builder.device);
  const std::string& variant = builder.program->variant;
  if (!variant.empty() && std::ranges::find(coverage.variants, variant) == coverage.variants.end())
    coverage.variants.push_back(variant);
}

void CoverageMap::add(const Builder& builder, const Assembly& unit) {
  for (const SourcePtr& file : unit.map.sources) add(builder, file->path());
}

std::vector<Diagnostic> CoverageMap::merge(std::vector<Diagnostic> diagnostics) const {
  return mergeDiagnostics(std::move(diagnostics), [&](const std::string& path) {
    const auto found = files_.find(path);
    return found == files_.end() ? Coverage() : found->second;
  });
}

void addDevice(std::vector<DevicePtr>& devices, const DevicePtr& device) {
  if (std::ranges::find(devices, device->address, &Device::address) == devices.end())
    devices.push_back(device);
}

}  // namespace oclsp
