// Paths and globs as settings spell them.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "lsp/syntax/location.hpp"

namespace oclsp {

std::string expandRoot(std::string_view text, const Path& root);
/// The canonical path that `spelling` names, which may use `${root}` and backslashes.
Path resolvePath(std::string_view spelling, const Path& root);

/// A file, a folder or a glob.
class FilePattern {
 public:
  FilePattern(std::string_view spelling, const Path& root, std::optional<Location> origin);

  /// Whether it names `path`, or a folder above it.
  bool covers(const Path& path) const;
  /// Whether it names `path` as a program. A folder, or a glob that ends in `*`, takes kernel files only.
  bool selects(const Path& path) const;
  /// Whether it names `path` outright, and not through a folder or a wildcard.
  bool names(const Path& path) const { return glob_.empty() && path == base_; }
  /// The files on disk that it selects. They are cached, since a glob may have to walk a whole workspace.
  const std::set<Path>& files() const;
  /// False also if finding out would take more than a moment.
  bool selectsNothing() const;
  /// These two keep that cache in step with the disk.
  void fileCameOrWent(const Path& path) const;
  void forgetFiles() const {
    found_.reset();
    selectsNothing_.reset();
  }

  const std::string& spelling() const { return spelling_; }
  const std::optional<Location>& origin() const { return origin_; }

 private:
  void walk(const std::function<bool(Path)>& visit) const;

  std::string spelling_;
  std::optional<Location> origin_;
  /// The part before the first wildcard. It is kept apart since a folder's own name may hold `[` or `{`.
  Path base_;
  std::string glob_;
  mutable std::optional<std::set<Path>> found_;
  mutable std::optional<bool> selectsNothing_;
};

}  // namespace oclsp
