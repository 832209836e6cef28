#pragma once

#include <string>

#include "lsp/insight/findings.hpp"

namespace oclsp {

/// Tests all that oclsp depends on, with the settings that apply to `path`, a canonical file or folder. It
/// runs a loop of its own, and returns when every test has ended.
Diagnosis diagnose(const std::string& path);

}  // namespace oclsp
