#pragma once

#include <map>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// Whether the user named the path, or the index came across it.
enum class LinkOrigin { User, Index };

/// The other paths under which files are known, through symbolic links.
class SymbolicLinks {
 public:
  /// Keeps the absolute path `spelled` if it leads through a link. Returns whether that changed anything.
  bool note(const Path& spelled, LinkOrigin origin);
  /// The paths that still lead to the canonical `path`. The one that the user named last comes first.
  std::vector<Path> to(const Path& path) const;

 private:
  std::map<Path, std::vector<Path>> spellings_;
};

}  // namespace oclsp
