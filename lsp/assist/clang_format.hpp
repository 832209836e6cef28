// Has the user's clang-format lay out a file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/assist/edit.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp::assist {

struct FormatJob {
  SourcePtr file;
  /// Empty for the whole file.
  std::optional<Span> part;
  /// These two count only where no .clang-format applies.
  unsigned tabSize = 2;
  bool insertSpaces = true;
};

struct Formatted {
  /// In order, and each as small as can be. A wrapper around the code is left alone.
  std::vector<Edit> edits;
  /// Why it could not be done, as whole sentences.
  std::string problem;
};

/// Calls `done` from the loop, unless the ticket is dropped first, which ends the process.
[[nodiscard]] Ticket format(EventLoop& loop, FormatJob job, std::function<void(Formatted)> done);

}  // namespace oclsp::assist
