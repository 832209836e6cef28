#include "base/os/private_folder.hpp"

#include <algorithm>

#include "base/os/file_writing.hpp"
#include "base/os/files.hpp"
#include "base/os/windows/win32.hpp"

namespace oclsp {
namespace {

constexpr size_t randomPartSize = 8;
constexpr std::string_view trialFile = "room";

/// A folder is in use while an event has its name. Not open if there is one already.
Descriptor claim(const Path& folder) {
  Descriptor event(CreateEventW(nullptr, TRUE, FALSE, (L"Global\\" + toWide(folder.fileName())).c_str()));
  return GetLastError() == ERROR_ALREADY_EXISTS ? Descriptor() : std::move(event);
}

bool looksLikeOurs(const FolderEntry& folder, std::string_view prefix,
                   const std::vector<std::string_view>& entries) {
  const std::string_view name = folder.path.fileName();
  if (folder.kind != FileKind::Folder || folder.isLink || !name.starts_with(prefix) ||
      name.size() != prefix.size() + randomPartSize)
    return false;
  for (FolderReader reader(folder.path); const auto entry = reader.next();) {
    const std::string_view inner = entry->path.fileName();
    if (inner != trialFile && std::ranges::count(entries, inner) == 0) return false;
  }
  return true;
}

/// Returns the error with which a file of a compiler's usual size cannot be made in `folder`, or 0.
int errorOfWriting(const Path& folder) {
  static const std::string bytes(size_t{256} * 1024, ' ');
  const Descriptor file = openFile(folder / trialFile, GENERIC_WRITE | DELETE, CREATE_ALWAYS,
                                   FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
  return file && writeAll(file.get(), bytes) ? 0 : lastError();
}

}  // namespace

PrivateFolder::PrivateFolder(std::string_view prefix, const std::vector<std::string_view>& entries) {
  const Path parent = temporaryFolder();
  for (FolderReader reader(parent); const auto entry = reader.next();) {
    if (!looksLikeOurs(*entry, prefix, entries)) continue;
    if (const Descriptor claimed = claim(entry->path)) removeTree(entry->path);
  }
  path_ = parent / (std::string(prefix) + randomLetters(randomPartSize));
  // The claim is held until the process ends.
  claim(path_).release();
  createPrivateFolder(path_);
  const int error = errorOfWriting(path_);
  if (error == 0) return;
  removeTree(std::exchange(path_, {}));
  problem_ = "No temporary files can be made in " + parent.str() + ": " + errorText(error) +
             ". Set TMP to a folder that has room and that you can write to.";
}

std::string PrivateFolder::lackOfRoom() const {
  const int error = errorOfWriting(path_);
  if (error == 0) return {};
  return "it cannot write its temporary files in " + path_.parent().str() + " (" + errorText(error) +
         "); make room there, or set TMP";
}

}  // namespace oclsp
