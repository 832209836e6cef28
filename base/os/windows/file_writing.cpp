#include "base/os/file_writing.hpp"

#include <memory>

#include "base/os/files.hpp"
#include "base/os/windows/win32.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Repeats `attempt` for a moment, since a virus scanner or a process that is ending may hold a file.
template <typename Attempt>
bool insist(Attempt attempt) {
  for (int round = 0; round < 10; ++round) {
    if (attempt()) return true;
    Sleep(20);
  }
  return attempt();
}

bool removeAtOnce(const Path& path, bool isLink) {
  const std::wstring name = verbatim(path);
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return true;
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL);
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) return DeleteFileW(name.c_str()) != 0;
  if (!isLink) {
    for (FolderReader reader(path); const auto entry = reader.next();)
      removeAtOnce(entry->path, entry->isLink);
  }
  return RemoveDirectoryW(name.c_str()) != 0;
}

}  // namespace

void createFile(const Path& path, std::string_view content) {
  if (const Descriptor file = openFile(path, GENERIC_WRITE, CREATE_NEW)) writeAll(file.get(), content);
}

// It inherits the rights of the user's temporary folder, which are private.
void createPrivateFolder(const Path& path) {
  CreateDirectoryW(verbatim(path).c_str(), nullptr);
}

void removeTree(const Path& path) {
  const bool isLink = (GetFileAttributesW(verbatim(path).c_str()) & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
  insist([&] { return removeAtOnce(path, isLink); });
}

void setModifiedTime(const Path& path, std::chrono::system_clock::time_point time) {
  FILE_BASIC_INFO times{};
  times.LastWriteTime.QuadPart =
      std::chrono::nanoseconds(time.time_since_epoch()).count() / 100 + ticksBefore1970;
  if (const Descriptor file = openFile(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING))
    SetFileInformationByHandle(file.get(), FileBasicInfo, &times, sizeof times);
}

void replaceFile(const Path& path, std::string_view content) {
  const TemporaryFile draft(Path(path.str() + "."));
  writeFile(draft.path(), content);
  const auto rename = [&] {
    return MoveFileExW(verbatim(draft.path()).c_str(), verbatim(path).c_str(),
                       MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0;
  };
  if (!insist(rename)) throwSystemError("cannot write " + path.str());
}

void replacePrivateFile(const Path& path, std::string_view content) {
  const TemporaryFile draft(Path(path.str() + "."));
  const bool written = writeAll(openFile(draft.path(), GENERIC_WRITE, OPEN_EXISTING).get(), content);
  if (!written ||
      MoveFileExW(verbatim(draft.path()).c_str(), verbatim(path).c_str(), MOVEFILE_REPLACE_EXISTING) == 0)
    throwSystemError("cannot write " + path.str());
}

void writeFile(const Path& path, std::string_view content) {
  // Under its verbatim name it would become a file that hardly any program can delete.
  if (lowercase(path.str()) == "nul") return;
  const Descriptor file = openFile(path, GENERIC_WRITE, CREATE_ALWAYS);
  if (!file || !writeAll(file.get(), content)) throwSystemError("cannot write " + path.str());
  if (GetFileType(file.get()) == FILE_TYPE_DISK) FlushFileBuffers(file.get());
}

void withFolderLocked(const Path& folder, const std::function<void()>& action) {
  const std::string name = "Global\\oclsp-" + std::to_string(std::hash<Path>()(folder.canonical()));
  const Descriptor mutex(CreateMutexW(nullptr, FALSE, toWide(name).c_str()));
  // Where there is no lock, going on without one is better than doing nothing.
  WaitForSingleObject(mutex.get(), INFINITE);
  const std::unique_ptr<void, decltype(&ReleaseMutex)> held(mutex.get(), &ReleaseMutex);
  action();
}

TemporaryFile::TemporaryFile(const Path& prefix) : path_(prefix.str() + randomLetters(8)) {
  if (!openFile(path_, GENERIC_WRITE, CREATE_NEW))
    throwSystemError("cannot create a file in " + prefix.parent().str());
}

TemporaryFile::~TemporaryFile() {
  DeleteFileW(verbatim(path_).c_str());
}

// It is not made canonical: its short form keeps spaces and other letters than ASCII away from drivers.
Path temporaryFolder() {
  const std::string chosen = textFrom([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); });
  return Path(shortFormOf(toWide(chosen))).normalized();
}

}  // namespace oclsp
