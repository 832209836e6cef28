// The clues that one node of a host's tree is by itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/host/build_clues.hpp"
#include "lsp/host/helper/node.hpp"

namespace oclsp::host {

/// Empty unless the node is a string literal.
std::optional<std::string> literalText(const Module& module, const Node& node);

/// A file, a word or OpenCL C in a literal or an `#include`.
std::optional<Clue> sourceInLiteral(const Module& module, const Node& node);
/// The kernel files that `#include` lines in a literal name.
std::vector<Clue> includesInLiteral(const Module& module, const Node& node);
/// For a name or a member to which the host's file gives no value.
std::optional<Clue> sourceInVariable(const Module& module, const Node& node);

bool buildsProgram(std::string_view function);

}  // namespace oclsp::host
