// What `oclsp check` says, from what it was asked to check and what the builds found.
#pragma once

#include <string>

#include "lsp/check/batch/batch.hpp"
#include "lsp/check/batch/inputs.hpp"

namespace oclsp {

/// Adds to the report of the builds what never reached a build: mistakes in the settings, and files that were
/// left out. With `strict`, any kernel that was not checked makes the report incomplete.
Report checkReport(const CheckInputs& inputs, const BatchResult& result, bool strict);

/// One line, such as "3 programs on pocl: 1 error and 2 warnings."
std::string checkSummary(const Report& report, const std::vector<DevicePtr>& devices);

}  // namespace oclsp
