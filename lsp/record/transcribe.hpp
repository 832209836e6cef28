// Turns what a host built into programs made of the workspace's files.
#pragma once

#include <span>

#include "base/os/path.hpp"
#include "lsp/record/journal.hpp"
#include "lsp/record/recording.hpp"
#include "lsp/workspace/host_files.hpp"

namespace oclsp {

struct Transcript {
  /// In the order built, and maybe with repeats.
  Recording programs;
  /// How many of the host's programs have no file of the workspace in them.
  size_t unmatched = 0;
};

/// A source that is made of no file is looked for among the strings of `hosts`.
Transcript transcribe(const Journal& journal, const Path& root, std::span<const HostFilePtr> hosts = {});

}  // namespace oclsp
