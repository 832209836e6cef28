// Turns the contents of a string literal into the pieces of its value.
#pragma once

#include <vector>

#include "lsp/host/helper/node.hpp"

namespace oclsp::host {

/// `contents` lies between the literal's quotes. `fields` are its interpolations, in order.
Node literalOf(const Module& module, Span literal, Span contents, const Quoting& quoting,
               std::vector<Node> fields = {});

/// What lies between an opening of `openerSize` bytes and the closer, or the end if that is missing.
Span contentsOf(const Module& module, Span literal, size_t openerSize, const Quoting& quoting);

/// Leaves out the line break after the quotes of a text block, which is no part of its value.
Span withoutFirstLineBreak(const Module& module, Span contents);

}  // namespace oclsp::host
