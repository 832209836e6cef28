// A few kernels of a program and what they call, which build in a fraction of the time of the whole.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

struct ProgramPart {
  /// With their headers inlined. The functions that are left out are only declared, so a call that was
  /// overlooked fails the link, and cannot change a kernel's code unnoticed.
  std::vector<PreparedUnitPtr> units;
  std::set<std::string, std::less<>> leftOut;
};

/// Empty if that would save too little.
std::optional<ProgramPart> partWith(const std::vector<PreparedUnitPtr>& units,
                                    const std::vector<std::string>& kernels);

/// The kernels of `after` whose text differs from `before`, and for any other such function one kernel that
/// calls it.
std::vector<std::string> editedKernels(const std::vector<PreparedUnitPtr>& before,
                                       const std::vector<PreparedUnitPtr>& after);

/// What a link of the part says that holds for the whole program too. It has no compiles. Empty if the part
/// failed in any other way.
Task<std::optional<LinkVerdict>> linkPart(Builder builder, ProgramPart part);

}  // namespace oclsp
