#include "base/os/files.hpp"

#include <algorithm>
#include <utility>

#include "base/os/windows/win32.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Also opens a folder, and a file that this user may not read.
Descriptor openForAsking(const Path& path) {
  return openFile(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

/// Empty if there is no such file, or its file system cannot tell.
Path finalPathOf(const Path& path) {
  const Descriptor file = openForAsking(path);
  if (!file) return {};
  return Path(textFrom([&file](wchar_t* text, DWORD size) {
           return GetFinalPathNameByHandleW(file.get(), text, size, FILE_NAME_NORMALIZED);
         }))
      .normalized();
}

struct FolderSearch {
  HANDLE handle = INVALID_HANDLE_VALUE;
  /// The next entry, while there is a `handle`.
  WIN32_FIND_DATAW found{};

  ~FolderSearch() { end(); }
  void end() {
    if (handle != INVALID_HANDLE_VALUE) FindClose(std::exchange(handle, INVALID_HANDLE_VALUE));
  }
};

/// The length of the `?`, `[a-z]` or character at the start of `pattern` if it matches `c`, or else 0.
size_t matchOne(std::string_view pattern, char c) {
  const size_t first = pattern.starts_with("[!") || pattern.starts_with("[^") ? 2 : 1;
  const size_t close = pattern.starts_with('[') ? pattern.find(']', first + 1) : npos;
  if (pattern.size() > 1 && pattern[0] == '\\') return pattern[1] == c ? 2 : 0;
  if (close == npos) return pattern.starts_with(c) || pattern.starts_with('?') ? 1 : 0;
  bool listed = false;
  for (size_t at = first; at < close; ++at) {
    const char low = pattern[at];
    if (pattern[at + 1] == '-' && at + 2 < close) at += 2;
    listed = listed || (low <= c && c <= pattern[at]);
  }
  return listed == (first == 1) ? close + 1 : 0;
}

}  // namespace

Path Path::canonical() const {
  Path whole = Path(toUtf8(verbatim(empty() ? Path(".") : *this))).normalized();
  // Opening a pipe would use it up.
  if (whole.text_.starts_with("//./")) return whole;
  for (Path existing = whole;; existing = existing.parent()) {
    if (const Path found = finalPathOf(existing); !found.empty())
      return existing == whole ? found : found / whole.displayFrom(existing);
    if (existing == existing.parent()) return whole;
  }
}

Path workingDirectory() {
  return Path(currentFolder()).canonical();
}

void setWorkingDirectory(const Path& folder) {
  SetCurrentDirectoryW(withBackslashes(folder).c_str());
}

FileStamp stampOf(const Path& path) {
  if (contains(path.str(), {"\0", 1})) return {};
  if (path.str().starts_with("//./")) return {FileKind::Special};
  const Descriptor file = openForAsking(path);
  if (!file) return {GetLastError() == ERROR_CANT_RESOLVE_FILENAME ? FileKind::LinkLoop : FileKind::Missing};
  BY_HANDLE_FILE_INFORMATION facts{};
  if (GetFileType(file.get()) != FILE_TYPE_DISK || GetFileInformationByHandle(file.get(), &facts) == 0)
    return {FileKind::Special};
  if ((facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return {FileKind::Folder};
  FILE_BASIC_INFO times{};
  GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times);
  // FAT has only the time of the last write.
  const int64_t changed =
      times.ChangeTime.QuadPart != 0 ? times.ChangeTime.QuadPart : times.LastWriteTime.QuadPart;
  const auto joined = [](uint64_t high, uint64_t low) { return high << 32U | low; };
  const auto nanoseconds = [](int64_t ticks) {
    return static_cast<int64_t>(static_cast<uint64_t>(ticks - ticksBefore1970) * 100);
  };
  return {FileKind::Regular, joined(facts.nFileSizeHigh, facts.nFileSizeLow),
          joined(facts.nFileIndexHigh, facts.nFileIndexLow), nanoseconds(changed),
          nanoseconds(times.LastWriteTime.QuadPart)};
}

bool isOwnFolder(const Path& path) {
  return isFolder(path);
}

FolderReader::FolderReader(Path folder)
    : folder_(std::move(folder)),
      stream_(new FolderSearch, [](void* search) { delete static_cast<FolderSearch*>(search); }) {
  if (folder_.empty()) return;
  auto& search = *static_cast<FolderSearch*>(stream_.get());
  search.handle = FindFirstFileExW(verbatim(folder_ / "*").c_str(), FindExInfoBasic, &search.found,
                                   FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
}

std::optional<FolderEntry> FolderReader::next() {
  auto& search = *static_cast<FolderSearch*>(stream_.get());
  while (search.handle != INVALID_HANDLE_VALUE) {
    const std::string name = toUtf8(search.found.cFileName);
    const DWORD attributes = search.found.dwFileAttributes;
    // Other reparse points, such as OneDrive's, are ordinary files and folders.
    const bool isLink = (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                        IsReparseTagNameSurrogate(search.found.dwReserved0);
    if (FindNextFileW(search.handle, &search.found) == 0) search.end();
    if (name == "." || name == "..") continue;
    const Path path = folder_ / name;
    if (isLink) return FolderEntry{path, stampOf(path).kind, true};
    return FolderEntry{path,
                       (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::Folder : FileKind::Regular};
  }
  return std::nullopt;
}

// Some network drives give every file the same number, so the path has to serve.
std::string identityOfFolder(const Path& folder) {
  return folder.canonical().str();
}

bool matchesWildcards(std::string_view pattern, std::string_view name) {
  size_t at = 0;
  size_t afterStar = npos;
  size_t retry = 0;
  for (size_t next = 0; next < name.size();) {
    if (pattern.substr(at).starts_with('*')) {
      afterStar = ++at;
      retry = next;
    } else if (const size_t length = matchOne(pattern.substr(at), name[next])) {
      at += length;
      ++next;
    } else if (afterStar != npos) {
      at = afterStar;
      next = ++retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == npos;
}

}  // namespace oclsp
