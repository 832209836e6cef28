#include "base/os/files.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/os/native.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

FileContent tooLarge(size_t maxBytes) {
  return {{}, "it is larger than the limit of " + readableBytes(maxBytes)};
}

/// Takes a file that could not be opened too. The size is only a hint: files in /proc claim to be empty, and
/// others grow.
FileContent readAll(RawHandle file, size_t sizeHint, size_t maxBytes) {
  if (file == noHandle) return {{}, errorText(lastError())};
  std::string bytes(sizeHint + 1, '\0');
  size_t filled = 0;
  while (true) {
    if (filled > maxBytes) return tooLarge(maxBytes);
    if (filled == bytes.size()) bytes.resize(filled * 2 + 4096);
    const std::optional<size_t> count = readSome(file, std::span(bytes).subspan(filled));
    if (!count) return {{}, errorText(lastError())};
    if (*count == 0) break;
    filled += *count;
  }
  bytes.resize(filled);
  return {std::move(bytes), {}};
}

bool isSkippedFolder(std::string_view name) {
  return name.starts_with('.') || name == "node_modules";
}

/// What macOS and Emacs leave beside a file, under a name with the same ending.
bool isSideFile(std::string_view name) {
  return name.starts_with("._") || name.starts_with(".#");
}

}  // namespace

bool exists(const Path& path) {
  return stampOf(path).kind != FileKind::Missing;
}

bool isRegularFile(const Path& path) {
  return stampOf(path).kind == FileKind::Regular;
}

bool isFolder(const Path& path) {
  return stampOf(path).kind == FileKind::Folder;
}

FileContent readFile(const Path& path, size_t maxBytes) {
  const FileStamp stamp = stampOf(path);
  switch (stamp.kind) {
    case FileKind::Folder:
      return {{}, "it is a folder"};
    case FileKind::Special:
      return {{}, "it is not a regular file"};
    case FileKind::LinkLoop:
      return {{}, "its symbolic links form a loop"};
    case FileKind::Missing:
    case FileKind::Regular:
      break;
  }
  if (stamp.size > maxBytes) return tooLarge(maxBytes);
  return readAll(openForReading(path, false).get(), stamp.size, maxBytes);
}

DecodedText readText(const Path& path, size_t maxBytes) {
  const FileContent content = readFile(path, maxBytes);
  return content.bytes ? decodeText(*content.bytes) : DecodedText{{}, content.problem};
}

FileContent readStream(const Path& path, size_t maxBytes) {
  return readAll(openForReading(path, true).get(), 0, maxBytes);
}

FileContent readStandardInput(size_t maxBytes) {
  return readAll(standardInput(), 0, maxBytes);
}

bool walkSkips(const Path& folder, const Path& inner) {
  return std::ranges::any_of(split(std::string_view(inner.str()).substr(folder.str().size()), '/'),
                             isSkippedFolder);
}

void walkFiles(const Path& folder, bool recursive, const std::function<bool(Path)>& visit) {
  // Links wait until the real folders are done, so that a file is met under its own path if it has one.
  std::deque<Path> folders{folder};
  std::deque<Path> linkedFolders;
  std::set<std::string> entered;
  while (!folders.empty() || !linkedFolders.empty()) {
    auto& queue = folders.empty() ? linkedFolders : folders;
    const Path current = std::move(queue.front());
    queue.pop_front();
    if (!entered.insert(identityOfFolder(current)).second) continue;
    for (FolderReader reader(current); auto entry = reader.next();) {
      const std::string_view name = entry->path.fileName();
      if (entry->kind == FileKind::Regular) {
        if (!isSideFile(name) && !visit(std::move(entry->path))) return;
      } else if (entry->kind == FileKind::Folder && recursive && !isSkippedFolder(name)) {
        if (!entry->isLink) {
          folders.push_back(std::move(entry->path));
        } else if (!folder.isWithin(entry->path.canonical())) {
          linkedFolders.push_back(std::move(entry->path));
        }
      }
    }
  }
}

}  // namespace oclsp
