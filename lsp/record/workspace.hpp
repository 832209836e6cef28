// The folder that a recording is for, and the files in it that a host's source may have come from.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace oclsp {

/// The nearest folder with settings or a recording. Else `folder` itself, unless it is a build folder or has
/// no kernels, and lies in a Git checkout.
std::string recordingRootFor(const std::string& folder);

/// A folder outside the workspace, such as /usr/share/app/kernels, that holds copies of the workspace's
/// files.
struct InstalledCopy {
  std::string original;
  /// Relative to both folders.
  std::vector<std::string> sharedFiles;
  /// Those that the workspace lacks.
  std::vector<std::string> otherFiles;
};

struct Candidate {
  std::string path;
  /// The same, or the path of an installed copy.
  std::string contentPath;
};

class Workspace {
 public:
  explicit Workspace(std::string root);

  const std::string& root() const { return root_; }
  /// Null unless `folder` is one. Its files are candidates from then on.
  const InstalledCopy* installedCopyIn(const std::string& folder);
  /// The likelier first, for when several files have the same text.
  std::vector<Candidate> candidates() const;

 private:
  std::optional<InstalledCopy> compareWith(const std::string& folder) const;

  std::string root_;
  std::vector<std::string> files_;
  std::multimap<std::string, std::string> filesByName_;
  std::map<std::string, std::optional<InstalledCopy>> copies_;
};

}  // namespace oclsp
