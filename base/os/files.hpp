// Reading the disk without blocking on, or being flooded by, whatever a path names.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/encoding.hpp"
#include "base/os/path.hpp"

namespace oclsp {

enum class FileKind { Missing, Regular, Folder, Special, LinkLoop };

/// Equal stamps mean that a file has not changed.
struct FileStamp {
  FileKind kind = FileKind::Missing;
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t changedNanoseconds = 0;
  /// The date that the file shows, which a program can set.
  int64_t modifiedNanoseconds = 0;

  bool operator==(const FileStamp&) const = default;
};

/// These follow symbolic links.
FileStamp stampOf(const Path& path);
bool exists(const Path& path);
bool isRegularFile(const Path& path);
bool isFolder(const Path& path);
/// Whether it is a folder of this user in which nobody else can write. On Windows any folder counts, since
/// those of a user are private.
bool isOwnFolder(const Path& path);

struct FileContent {
  std::optional<std::string> bytes;
  /// Why there are no bytes, as a clause such as "it is not a regular file".
  std::string problem;
};

/// Refuses anything but a regular file of at most `maxBytes`.
FileContent readFile(const Path& path, size_t maxBytes);
/// `readFile`, and then `decodeText`. The problem may come from either.
DecodedText readText(const Path& path, size_t maxBytes);
/// These also read a pipe or a terminal, and wait for its end. They are for commands, never for the server.
FileContent readStream(const Path& path, size_t maxBytes);
FileContent readStandardInput(size_t maxBytes);

struct FolderEntry {
  Path path;
  /// Of what it leads to, if it is a link.
  FileKind kind = FileKind::Missing;
  bool isLink = false;
};

/// Lists a folder one entry at a time and in no order, so that a huge folder need not be read at once. A
/// folder that cannot be read is empty.
class FolderReader {
 public:
  explicit FolderReader(Path folder);

  std::optional<FolderEntry> next();

 private:
  Path folder_;
  std::unique_ptr<void, void (*)(void*)> stream_;
};

/// Visits the regular files in `folder`, and with `recursive` those below it, shallow ones first, until
/// `visit` returns false. Skips hidden folders, node_modules and the side files `._NAME` and `.#NAME`, and
/// enters a linked folder only once.
void walkFiles(const Path& folder, bool recursive, const std::function<bool(Path)>& visit);
/// Whether `walkFiles` stays out of `inner`, which is `folder` or a folder below it.
bool walkSkips(const Path& folder, const Path& inner);

}  // namespace oclsp
