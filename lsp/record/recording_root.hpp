// The folder that a recording is for, and the files in it that a host's source may have come from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// The nearest folder with settings or a recording. Otherwise it is `folder` itself, or the top of its Git
/// checkout if `folder` is a build folder or has no kernels.
Path recordingRootFor(const Path& folder);

/// Whether the file lies in a build folder below `root`.
bool isGenerated(const Path& path, const Path& root);

/// A folder outside the workspace, such as /usr/share/app/kernels, that holds copies of the workspace's
/// files.
struct InstalledCopy {
  Path original;
  /// Relative to both folders.
  std::vector<std::string> sharedFiles;
  /// Those that the workspace lacks.
  std::vector<std::string> otherFiles;
};

struct CandidateFile {
  Path path;
  /// Where its text is read from: `path`, or an installed copy.
  Path contentPath;
};

/// The files below the root that may hold kernel source, and the installed copies of them.
class RecordingRoot {
 public:
  explicit RecordingRoot(Path root);

  const Path& root() const { return root_; }
  /// Null unless `folder` is an installed copy. If it is, its files are candidates from then on.
  const InstalledCopy* installedCopyIn(const Path& folder);
  /// The more likely ones come first, which decides between files that have the same text.
  std::vector<CandidateFile> candidates() const;

 private:
  std::optional<InstalledCopy> compareWith(const Path& folder) const;

  Path root_;
  std::vector<Path> files_;
  std::multimap<std::string, Path> filesByName_;
  std::map<Path, std::optional<InstalledCopy>> copies_;
};

}  // namespace oclsp
