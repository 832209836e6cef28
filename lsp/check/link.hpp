// The check that runs on open, on save and in `oclsp check`.
#pragma once

#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Compiles the units wholly, links them, and measures the kernels against the device's limits. With
/// `countRegisters` it spends a further build on that where the driver needs one.
Task<LinkVerdict> linkProgram(Builder builder, std::vector<PreparedUnitPtr> units, bool countRegisters);

/// The kernel's name in its definition, or else a use of it, the macro call that makes it, or the top of
/// the first unit.
Location locateKernel(std::span<const PreparedUnitPtr> units, const std::string& name);

}  // namespace oclsp
