#include "base/os/windows/win32.hpp"

#include <algorithm>
#include <cstdio>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <io.h>

#include "base/strings.hpp"

namespace oclsp {

Descriptor::~Descriptor() {
  // Callers ask for the error of a failed call after the handles around it have gone.
  const DWORD error = GetLastError();
  if (handle_ != nullptr) CloseHandle(handle_);
  SetLastError(error);
}

int lastError() {
  return static_cast<int>(GetLastError());
}

std::string errorText(int error) {
  std::string text(trim(textFrom([error](wchar_t* message, DWORD size) {
    return FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
        error, 0, message, size / 2, nullptr);
  })));
  if (text.empty()) return "error " + std::to_string(error);
  if (text.ends_with('.')) text.pop_back();
  return replaceAll(lowercase(text.substr(0, 1)) + text.substr(1), "%1", "it");
}

void throwSystemError(const std::string& action) {
  throw std::system_error(lastError(), std::system_category(), action);
}

std::wstring withBackslashes(const Path& path) {
  std::wstring wide = toWide(path.str());
  std::ranges::replace(wide, L'/', L'\\');
  return wide;
}

std::wstring verbatim(const Path& path) {
  if (path.empty() || path.str().starts_with("//./") || path.str().starts_with("//?/"))
    return withBackslashes(path);
  Path whole = path.isAbsolute() ? path : Path(currentFolder()) / path.str();
  if (whole.root() == "/")
    whole = Path(Path(currentFolder()).root()) / std::string_view(whole.str()).substr(1);
  whole = whole.normalized();
  if (!whole.str().starts_with("//")) return LR"(\\?\)" + withBackslashes(whole);
  return LR"(\\?\UNC)" + withBackslashes(whole).substr(1) + (whole.root() == whole.str() ? L"\\" : L"");
}

Descriptor openFile(const Path& path, DWORD access, DWORD disposition, DWORD flags) {
  constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return owned(CreateFileW(verbatim(path).c_str(), access, sharing, nullptr, disposition, flags, nullptr));
}

Descriptor copyOfHandle(HANDLE handle, bool inheritable) {
  HANDLE self = GetCurrentProcess();
  HANDLE copy = nullptr;
  if (handle != INVALID_HANDLE_VALUE)
    DuplicateHandle(self, handle, self, &copy, 0, inheritable ? TRUE : FALSE, DUPLICATE_SAME_ACCESS);
  return Descriptor(copy);
}

std::string randomLetters(size_t count) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789";
  std::random_device source;
  std::string chosen;
  while (chosen.size() < count) chosen += letters[source() % letters.size()];
  return chosen;
}

Descriptor openForReading(const Path& path, bool /*mayWait*/) {
  return openFile(path, GENERIC_READ, OPEN_EXISTING);
}

RawHandle standardInput() {
  return GetStdHandle(STD_INPUT_HANDLE);
}

std::optional<size_t> readSome(RawHandle file, std::span<char> buffer) {
  DWORD count = 0;
  const auto size = static_cast<DWORD>(std::min<size_t>(buffer.size(), MAXLONG));
  while (ReadFile(file, buffer.data(), size, &count, nullptr) != 0) {
    // A pipe that is still open has only passed on a write of no bytes.
    if (count > 0 || PeekNamedPipe(file, nullptr, 0, nullptr, nullptr, nullptr) == 0) return count;
  }
  return GetLastError() == ERROR_BROKEN_PIPE ? std::optional<size_t>(0) : std::nullopt;
}

bool writeAll(RawHandle file, std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    const auto size = static_cast<DWORD>(std::min<size_t>(bytes.size(), MAXLONG));
    if (WriteFile(file, bytes.data(), size, &count, nullptr) == 0) return false;
  }
  return true;
}

std::pair<RawHandle, RawHandle> takeOverStandardStreams() {
  const std::pair copies(copyOfHandle(GetStdHandle(STD_INPUT_HANDLE), false).release(),
                         copyOfHandle(GetStdHandle(STD_OUTPUT_HANDLE), false).release());
  // In a console program these change the system's standard handles too. A library that is loaded later asks
  // for the type of each, and would wait for ever on a pipe that another thread is reading.
  const int nothing = _wopen(L"NUL", _O_RDWR);
  _dup2(nothing, 0);
  if (_dup2(2, 1) != 0) _dup2(nothing, 1);
  _close(nothing);
  return copies;
}

}  // namespace oclsp
