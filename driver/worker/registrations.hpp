#pragma once

#include <vector>

#include "driver/wire/messages.hpp"

namespace oclsp {

/// The drivers that an ICD loader would open in this environment, each once, found without loading any.
std::vector<wire::RegisteredDriver> registeredDrivers();

}  // namespace oclsp
