// One link of given units. Where a failure has no log, further builds and the source tell its cause.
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

Task<LinkAttempt> attemptLink(Builder builder, std::vector<PreparedUnitPtr> units);

}  // namespace oclsp
