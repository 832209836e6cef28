// Making, replacing and removing files and folders.
#pragma once

#include <chrono>
#include <functional>
#include <string_view>

#include "base/os/path.hpp"

namespace oclsp {

// These four ignore a failure, which shows when the caller uses the result.

/// Makes a file with this content, unless something has that name already.
void createFile(const Path& path, std::string_view content = {});
/// Makes a folder that only this user can enter.
void createPrivateFolder(const Path& path);
/// Removes a file, or a folder with all that is in it. Links are not followed.
void removeTree(const Path& path);
void setModifiedTime(const Path& path, std::chrono::system_clock::time_point time);

/// Writes the file in one step, so that no reader ever sees a part of it. Throws std::system_error.
void replaceFile(const Path& path, std::string_view content);
/// The same for a file that only this user can read. It does not wait for the disk, so a power cut may leave
/// the file damaged.
void replacePrivateFile(const Path& path, std::string_view content);
/// Writes into whatever has that name, which may also be a device or a pipe. Throws std::system_error.
void writeFile(const Path& path, std::string_view content);

/// Calls `action` while no other process does so for this folder.
void withFolderLocked(const Path& folder, const std::function<void()>& action);

/// An empty file that only this user can read, and that is deleted with this object.
class TemporaryFile {
 public:
  /// Random letters are added to `prefix`. Throws std::system_error.
  explicit TemporaryFile(const Path& prefix);
  ~TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// The one that the user chose, or else the system's.
Path temporaryFolder();

}  // namespace oclsp
