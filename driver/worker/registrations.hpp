// What this machine has for OpenCL, found without loading a driver.
#pragma once

#include <string>
#include <vector>

#include "driver/wire/messages.hpp"

namespace oclsp {

/// The drivers that an ICD loader would open in this environment, each once.
std::vector<wire::RegisteredDriver> registeredDrivers();

/// How to install the OpenCL loader here, as a sentence. Empty if there is one.
std::string adviceOnMissingLoader();
/// How to install a driver here, as a sentence.
std::string adviceOnMissingDriver();

}  // namespace oclsp
