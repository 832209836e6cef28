// Puts into words how oclsp has worked out that a file is built.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "lsp/ide/hover/hover.hpp"
#include "lsp/workspace/inference/inferred_build.hpp"

namespace oclsp::ide {

/// The URI of a document.
using UriOf = std::function<std::string(const SourceId&)>;

/// Those of the programs that the host's code has changed.
std::vector<ProgramPtr> inferredAmong(std::span<const ProgramPtr> programs);

/// One line, for a lens. `programs` are from `inferredAmong`, and not empty.
std::string inferenceSummary(std::span<const ProgramPtr> programs);
/// All of it in Markdown, with links to the host's lines.
std::string describeInference(std::span<const ProgramPtr> programs, const UriOf& uriOf);

/// On a macro of the host's, where it comes from. On a kernel's name, how its file is built.
HoverText hoverOnInference(std::span<const ProgramPtr> programs, const Cursor& cursor, const UriOf& uriOf);

}  // namespace oclsp::ide
