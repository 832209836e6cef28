// What a driver was given and what it said, for when a diagnostic does not tell enough.
#pragma once

#include <span>
#include <string>

#include "lsp/check/live/live_checks.hpp"

namespace oclsp {

/// Each build's logs under a heading, as the driver wrote them but for control characters.
std::string buildLogText(std::span<const BuildRecord> builds);
/// Each build's options, main source and embedded headers, exactly, with headings as comments.
std::string driverSourceText(std::span<const BuildRecord> builds);

}  // namespace oclsp
