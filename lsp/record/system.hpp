// The operating-system calls of `oclsp record`. Failures throw std::system_error.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

struct HostEnd {
  /// As a shell gives it: 128 plus the number after a signal, and 126 or 127 if it did not start.
  int status = 0;
  /// Why it did not start, or empty.
  std::string startProblem;
};

/// Runs a command on this process's terminal and streams, with `variables` added to its environment.
/// Signals that would end this process go to the command instead, so that its builds can still be saved.
HostEnd runHost(const std::vector<std::string>& command, const std::map<std::string, std::string>& variables);

/// An empty file that only this user can read, and that is deleted with this object.
class TemporaryFile {
 public:
  /// Random letters are added to `prefix`.
  explicit TemporaryFile(const std::string& prefix);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  const std::string& path() const { return path_; }
  /// Gives it this content and puts it in the place of `target`, so that no reader ever sees a part.
  void replace(const std::string& target, std::string_view content);

 private:
  std::string path_;
  int descriptor_;
};

std::string temporaryFolder();

/// Calls `action` while no other `oclsp record` does so for this folder.
void withFolderLocked(const std::string& folder, const std::function<void()>& action);

}  // namespace oclsp
