#include "base/os/installation.hpp"

#ifdef __APPLE__
#include <array>

#include <mach-o/dyld.h>
#endif

namespace oclsp {
namespace {

Path runningProgram() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return Path(path.data()).canonical();
#else
  return Path("/proc/self/exe").canonical();
#endif
}

/// Kept from the first call, since the link no longer resolves once an upgrade has replaced the program.
const Path& programFolder() {
  static const Path folder = runningProgram().parent();
  return folder;
}

}  // namespace

std::string_view version() {
  return OCLSP_VERSION;
}

Path helperProgram(std::string_view name) {
  return programFolder() / name;
}

Path privateFile(std::string_view name) {
  return programFolder().parent() / OCLSP_PRIVATE_DIR / name;
}

}  // namespace oclsp
