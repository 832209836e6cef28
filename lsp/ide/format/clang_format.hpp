// Has the user's clang-format lay out a file.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "lsp/ide/edit.hpp"
#include "lsp/ide/format/format_guard.hpp"
#include "lsp/preprocess/source_file.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {

/// `clang-format`, or else the newest `clang-format-N`, or nothing. Relative folders of PATH do not count,
/// because they would let a project bring a program of its own.
std::string findClangFormat();
/// How to install it, without a full stop.
std::string clangFormatAdvice();

struct FormatJob {
  SourcePtr file;
  /// Those that `file` was made with.
  Replacements replacements;
  Stringification macros;
  /// In the file's text. Empty for the whole file.
  std::optional<Span> part;
  /// These two count only where no .clang-format applies.
  unsigned tabSize = 2;
  bool insertSpaces = true;
};

/// Takes in what the file's programs do with its text. `file` is null if it cannot be read.
FormatJob formatJobFor(Project& project, const SourceId& source);

struct Formatted {
  /// In order, and each as small as can be. They leave the tokens as they are, and a wrapper too.
  std::vector<Edit> edits;
  /// Why it could not be done, as whole sentences.
  std::string problem;
};

/// Calls `done` from the loop, unless the ticket is dropped first, which ends the process.
[[nodiscard]] Ticket format(EventLoop& loop, FormatJob job, std::function<void(Formatted)> done);

}  // namespace oclsp::ide
