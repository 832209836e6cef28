// Cheaper versions of an assembly, which still map back to the user's files.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "lsp/source/assembly.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {

using BodyFilter = std::function<bool(const SourceFile&, const FunctionShape&)>;

/// Empties the bodies that `leaveOut` picks, and puts `filler` in them. Line numbers stay, and so do the
/// directives that later text may depend on. A function that `dropWhole` picks goes altogether, with its
/// lines, unless it holds such a directive.
Assembly withoutBodies(Assembly assembly, const BodyFilter& leaveOut, std::string_view filler,
                       const BodyFilter& dropWhole = {});

using DroppedSpans = std::map<const SourceFile*, std::vector<Span>>;

/// Empties the bodies that `leaveOut` picks, and puts one line break for each of the `dropped` spans. Those
/// are in order, and a body that is emptied lies either wholly in one of them or outside them all.
Assembly withoutSpans(Assembly assembly, const BodyFilter& leaveOut, const DroppedSpans& dropped);

/// Appends a declaration that is an error, so that the compiler stops after its front end. Returns its line,
/// counted from 1.
size_t appendStop(Assembly& assembly);

}  // namespace oclsp
