// The texts of Windows, which are UTF-16, as UTF-8. It is all inline, since the recording layer uses it too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <windows.h>

namespace oclsp {

inline std::wstring toWide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows it.
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string toUtf8(std::wstring_view wide) {
  std::string text(wide.size() * 3, '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

/// The result of a call that fills a buffer and returns the length. Empty if it fails.
template <typename Fill>
std::string textFrom(Fill fill) {
  // No path and no variable is longer.
  std::wstring wide(32768, L'\0');
  const DWORD length = fill(wide.data(), static_cast<DWORD>(wide.size()));
  return length < wide.size() ? toUtf8({wide.data(), length}) : std::string();
}

inline std::string fileOfModule(HMODULE module) {
  return textFrom([module](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

inline std::string currentFolder() {
  return textFrom([](wchar_t* text, DWORD size) { return GetCurrentDirectoryW(size, text); });
}

/// With names of eight ASCII letters, where the disk keeps such names. Otherwise it stays as it is.
inline std::string shortFormOf(const std::wstring& path) {
  const std::string brief =
      textFrom([&path](wchar_t* text, DWORD size) { return GetShortPathNameW(path.c_str(), text, size); });
  return brief.empty() ? toUtf8(path) : brief;
}

/// Null for an address that is in no program or library.
inline HMODULE moduleAt(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

inline std::optional<std::string> valueOfVariable(const char* name) {
  const std::wstring wide = toWide(name);
  if (GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
  return textFrom(
      [&wide](wchar_t* text, DWORD size) { return GetEnvironmentVariableW(wide.c_str(), text, size); });
}

}  // namespace oclsp
