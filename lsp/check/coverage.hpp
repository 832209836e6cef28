#pragma once

#include <map>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/diagnostics/merge.hpp"

namespace oclsp {

/// Which devices and variants each file was checked on, so that merging can say who gave a diagnostic.
class CoverageMap {
 public:
  void add(const Builder& builder, const std::string& path);
  void add(const Builder& builder, const Assembly& unit);

  std::vector<Diagnostic> merge(std::vector<Diagnostic> diagnostics) const;

 private:
  std::map<std::string, Coverage> files_;
};

/// Unless it is there already.
void addDevice(std::vector<DevicePtr>& devices, const DevicePtr& device);

}  // namespace oclsp
