// What the files for Windows share. Nothing outside this folder includes it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <windows.h>

#include "base/os/native.hpp"
#include "base/os/windows/wide_text.hpp"

namespace oclsp {

/// Windows counts tenths of microseconds from 1601.
inline constexpr int64_t ticksBefore1970 = 116'444'736'000'000'000;

/// Takes what a call has returned, whichever value it has for a failure.
inline Descriptor owned(HANDLE handle) {
  return Descriptor(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

/// With backslashes, for calls that hand the name on: to a program, the loader or a user.
std::wstring withBackslashes(const Path& path);
/// The form that files are opened by. It has no limit on its length, and "aux.h" is no device in it.
std::wstring verbatim(const Path& path);

/// Others may read, write, rename and delete the file meanwhile, as editors do when they save.
Descriptor openFile(const Path& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL);
Descriptor copyOfHandle(HANDLE handle, bool inheritable);

/// Letters and digits for the name of a temporary file or a pipe.
std::string randomLetters(size_t count);

}  // namespace oclsp
