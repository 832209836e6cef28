// Makes libclang read a source as one device's compiler does under one set of options.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lsp/builtins/requirement.hpp"
#include "lsp/language/clang_client.hpp"
#include "lsp/source/assembly.hpp"

namespace oclsp::language {

class Target {
 public:
  /// `device` is null if there is none.
  Target(DevicePtr device, std::vector<DriverOption> options);

  const DevicePtr& device() const { return device_; }
  const MacroValues& macros() const { return macros_; }
  const builtins::Environment& environment() const { return environment_; }

  /// The macros that the device has yet to be asked about: the standard ones, those that the includes of
  /// `assembly` depend on, and unless `path` is empty those that the unit and that file test, directly or
  /// through other macros.
  std::vector<std::string> unasked(const Assembly& assembly, const std::string& path) const;
  void learn(const std::vector<std::string>& asked, const MacroValues& values);

  /// With the assembly's files, followed by the headers of the device and the options.
  Inquiry inquiryAbout(const Assembly& assembly, Lane lane) const;

 private:
  /// Until the compiler has answered, from what the device claims.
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

}  // namespace oclsp::language
