// The cache of verdicts, which the server and `oclsp check` share.
#pragma once

#include <memory>

#include "driver/compiler.hpp"

namespace oclsp {

/// Set to anything but 0, it turns the cache off.
inline constexpr const char* noCacheVariable = "OCLSP_NO_CACHE";

/// A compiler that keeps the outcomes of `build` in the user's cache folder, and gives them again for the
/// same request. It hashes, reads and writes on threads of its own. After `restart` it reads no entry, and so
/// replaces each one that it meets.
///
/// It is `compiler` itself if the cache is turned off, or the user has no such folder.
std::shared_ptr<Compiler> withCache(EventLoop& loop, std::shared_ptr<Compiler> compiler);

}  // namespace oclsp
