// Where one of Oclgrind's findings is: in which launch, and in which words of the source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/record/diagnose/oclgrind_log.hpp"
#include "lsp/record/diagnose/run_sources.hpp"

namespace oclsp {

struct StepSite {
  /// In one of the built sources. For an access such as `a[i]`, it covers all of that.
  std::optional<Location> location;
  /// The `a` of that.
  std::string array;
  /// It is in the kernel itself, where the names of the parameters hold.
  bool isInKernel = false;
};

struct FindingSite {
  /// The launches of that kernel and program, in order. Oclgrind does not say which it was.
  std::vector<const HostLaunch*> launches;
  std::vector<const BuiltSource*> sources;
  /// One for each of the finding's steps.
  std::vector<StepSite> steps;
};

FindingSite siteOfFinding(const OclgrindFinding& finding, const Journal& journal, RunSources& sources);

}  // namespace oclsp
