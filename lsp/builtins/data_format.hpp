// Reads the files in lsp/builtins/data. An entry looks like this:
//
//   = vstore_half{2,4}{,_rte}              The names. Braces give choices.
//   > void $0(float$1 data, ...)           A signature. $0 is the name, and $1 the first choice made.
//   where: `p` may point to ...            What the placeholders stand for.
//   needs: 2.0 | 3.0+ __opencl_c_pipes     Alternatives: a version (x.y, x.y+ or x.y-x.y) and capabilities.
//   type: cl_mem_fence_flags               The type of a constant.
//   What it does.
//   trap: The usual mistake.
//
// A plain line continues the description, or the trap once that has begun. `@kind`, `@where`, `@needs`,
// `@type`, `@trap` and `@flags` give a value to the entries that follow them in the file. The flag is
// `pragma`, `host`, `reserved`, or `lanes` where the choice 3 means a vector of three, which came with OpenCL
// C 1.1. A line that starts with a space continues the line before it, and one with `#` is a comment.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/builtins/catalog.hpp"

namespace oclsp::builtins {

/// The text of each file, as embedded by the build.
std::vector<std::string_view> dataFiles();

/// Owns the text that entries point to, and keeps one copy of what a family shares.
using TextPool = std::set<std::string, std::less<>>;

/// Throws std::invalid_argument at a line that breaks the format.
std::vector<Builtin> parseDataFile(std::string_view text, TextPool& pool);

}  // namespace oclsp::builtins
