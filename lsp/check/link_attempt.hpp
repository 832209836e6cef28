// One link of given units, with the reasons for a failure found out however the driver allows.
#pragma once

#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

struct LinkAttempt {
  /// Without kernels. Its link diagnostics are only those that do not come from `entries`.
  LinkVerdict verdict;
  /// What the link itself said, yet to be placed.
  std::vector<LogEntry> entries;
  std::vector<KernelFacts> kernels;
};

Task<LinkAttempt> attemptLink(Builder builder, std::vector<AssemblyPtr> units);

}  // namespace oclsp
