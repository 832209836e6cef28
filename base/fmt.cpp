// The compiled part of the system's fmt library, as far as `fmt::format` from <fmt/core.h> needs it.
// CMakeLists.txt says why it is built here. Naming an inline function makes the compiler emit it.
#ifndef FMT_HEADER_ONLY
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace oclsp {

[[gnu::used]] std::string (*const emitVformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;
[[gnu::used]] void (*const emitAssertFail)(const char*, int, const char*) = &fmt::detail::assert_fail;

}  // namespace oclsp
#endif
