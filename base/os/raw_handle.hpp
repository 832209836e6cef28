#pragma once

namespace oclsp {

/// What the system calls an open file by: a HANDLE or a file descriptor.
#ifdef _WIN32
using RawHandle = void*;
inline constexpr RawHandle noHandle = nullptr;
#else
using RawHandle = int;
inline constexpr RawHandle noHandle = -1;
#endif

}  // namespace oclsp
