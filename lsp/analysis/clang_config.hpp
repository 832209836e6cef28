// Makes libclang read a source as one device's compiler does under one set of options.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "driver/device/device.hpp"
#include "lsp/analysis/requests.hpp"
#include "lsp/builtins/requirement.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp::analysis {

class ClangConfig {
 public:
  /// `device` is null if there is none.
  ClangConfig(DevicePtr device, std::vector<DriverOption> options);

  const DevicePtr& device() const { return device_; }
  const MacroValues& macros() const { return macros_; }
  const builtins::Environment& environment() const { return environment_; }

  /// The macros that the device has yet to be asked about: the standard ones, and those that the unit's
  /// includes depend on. With a `source`, also those that the unit tests, directly or through other macros.
  std::vector<std::string> unasked(const PreparedUnit& prepared, const SourceId& source) const;
  void learn(const std::vector<std::string>& asked, const MacroValues& values);

  ClangInput inputOf(const PreparedUnit& prepared) const;

 private:
  /// What the device's properties suggest. These stand in until its compiler has answered.
  MacroValues assumedMacros() const;
  void derive();

  DevicePtr device_;
  std::vector<DriverOption> options_;
  MacroValues macros_;
  std::set<std::string, std::less<>> asked_;
  builtins::Environment environment_;
  std::vector<std::string> arguments_;
  TextPtr header_;
};

}  // namespace oclsp::analysis
