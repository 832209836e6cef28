// What a host's output says about failures when no compiler has given an error in it.
#pragma once

#include <string_view>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

struct HostFailures {
  /// Errors about no file: one for a garbled log, and one for each status.
  std::vector<Diagnostic> diagnostics;
  /// They show that the kernel is not to blame, or that the output cannot tell.
  bool replaceQuote = false;
};

/// Empty if the output has a compiler's error.
HostFailures hostFailuresIn(std::string_view output);

}  // namespace oclsp
