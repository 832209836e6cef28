// Turns what a host built into programs made of the workspace's files.
#pragma once

#include "base/os/path.hpp"
#include "lsp/record/journal.hpp"
#include "lsp/record/recording.hpp"

namespace oclsp {

struct Transcript {
  /// In the order built, and maybe with repeats.
  Recording programs;
  /// How many of the host's programs have no file of the workspace in them.
  size_t unmatched = 0;
};

Transcript transcribe(const Journal& journal, const Path& root);

}  // namespace oclsp
