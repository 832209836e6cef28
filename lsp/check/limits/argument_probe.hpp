// Asks the compiler for the sizes of the user's own types, which no query of a kernel gives.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// By kernel, the bytes of its arguments that are structs or typedefs passed by value.
using UserTypeBytes = std::map<std::string, uint64_t>;

/// Takes one compile without the functions' bodies for each unit that has such arguments. A type whose size
/// the compiler does not tell counts as nothing.
Task<UserTypeBytes> measureUserTypes(Builder builder, std::vector<PreparedUnitPtr> units,
                                     std::vector<KernelFacts> kernels);

}  // namespace oclsp
