// Writes inferred builds as entries of oclsp.json.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lsp/workspace/inference/inferred_build.hpp"

namespace oclsp::ide {

/// An item of "programs" on one line, under a comment that says where it comes from and what it assumes.
/// Paths are relative to `folder`, and `newLine` is a line break with the indentation that follows it.
std::string entryFor(const InferredBuild& build, std::span<const SourceId> files, const Path& folder,
                     const std::string& newLine);

/// A whole oclsp.json for those of the programs that were inferred. Files that are built alike share their
/// entries. Empty if there are none.
std::string settingsFor(std::span<const ProgramPtr> programs, const Path& folder);

}  // namespace oclsp::ide
