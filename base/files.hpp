// Reading the disk without blocking on, or being flooded by, whatever a path names.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace oclsp {

enum class FileKind { Missing, Regular, Folder, Special, LinkLoop };

/// Equal stamps mean that a file has not changed.
struct FileStamp {
  FileKind kind = FileKind::Missing;
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t changedNanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

/// Follows symbolic links.
FileStamp stampOf(const std::string& path);

struct FileContent {
  std::optional<std::string> bytes;
  /// Why there are no bytes, as a clause such as "it is not a regular file".
  std::string problem;
};

/// Refuses anything but a regular file of at most `maxBytes`.
FileContent readFile(const std::string& path, size_t maxBytes);

/// Visits the regular files in `folder`, and with `recursive` those below it, shallow ones first, until
/// `visit` returns false. Skips hidden folders, node_modules and the side files `._NAME` and `.#NAME`, and
/// enters a linked folder only once.
void walkFiles(const std::string& folder, bool recursive, const std::function<bool(std::string)>& visit);
/// Whether `walkFiles` stays out of `inner`, which is `folder` or a folder below it.
bool walkSkips(std::string_view folder, std::string_view inner);

}  // namespace oclsp
