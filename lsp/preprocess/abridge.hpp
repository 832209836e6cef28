// Cheaper versions of a prepared unit, which still map back to the user's files.
#pragma once

#include <functional>
#include <string_view>

#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

using BodyFilter = std::function<bool(const SourceFile&, const FunctionShape&)>;

/// Empties the bodies that `leaveOut` picks, and puts `filler` in them. Line numbers stay, and so do the
/// directives that later text may depend on. A function that `dropWhole` picks goes altogether, with its
/// lines, unless it holds such a directive.
PreparedUnit withoutBodies(PreparedUnit prepared, const BodyFilter& leaveOut, std::string_view filler,
                           const BodyFilter& dropWhole = {});

/// Turns the definitions that `leaveOut` picks into declarations. It must pick only self-contained ones. Line
/// numbers stay.
PreparedUnit withDeclarationsOnly(PreparedUnit prepared, const BodyFilter& leaveOut);

/// Appends a declaration that is an error, so that the compiler stops after its front end. Returns its line,
/// counted from 1.
size_t appendStop(PreparedUnit& prepared);

}  // namespace oclsp
