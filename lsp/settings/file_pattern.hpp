// Paths and globs as settings spell them.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/source/location.hpp"

namespace oclsp {

std::string expandRoot(std::string_view text, std::string_view root);
/// The canonical path that `spelling` names, which may use `${root}` and backslashes.
std::string resolvePath(std::string_view spelling, std::string_view root);

/// A file, a folder or a glob.
class FilePattern {
 public:
  FilePattern(std::string_view spelling, std::string_view root, std::optional<Location> origin);

  /// Whether it names `path`, or a folder above it.
  bool covers(std::string_view path) const;
  /// Whether it names `path` as a program. A folder, or a glob that ends in `*`, takes kernel files only.
  bool selects(std::string_view path) const;
  /// Whether it names `path` outright, and not through a folder or a wildcard.
  bool names(std::string_view path) const { return glob_.empty() && path == base_; }
  /// Up to `count` of the files on disk that it selects, in order. What was found is kept, since a glob may
  /// have to go through a whole workspace.
  std::vector<std::string> files(size_t count) const;
  /// These two keep that in step with the disk.
  void fileCameOrWent(const std::string& path) const;
  void forgetFiles() const;

  const std::string& spelling() const { return spelling_; }
  const std::optional<Location>& origin() const { return origin_; }

 private:
  std::string spelling_;
  std::optional<Location> origin_;
  /// The part before the first wildcard. It is kept apart since a folder's own name may hold `[` or `{`.
  std::string base_;
  std::string glob_;
  mutable std::set<std::string> found_;
  mutable bool foundAll_ = false;
};

}  // namespace oclsp
