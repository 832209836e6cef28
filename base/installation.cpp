#include "base/installation.hpp"

#ifdef __APPLE__
#include <array>

#include <mach-o/dyld.h>
#endif

#include "base/paths.hpp"

namespace oclsp {
namespace {

std::string runningProgram() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return canonicalPath(path.data());
#else
  return canonicalPath("/proc/self/exe");
#endif
}

/// Kept from the first call, since the link no longer resolves once an upgrade has replaced the program.
const std::string& programFolder() {
  static const std::string folder(parentOf(runningProgram()));
  return folder;
}

}  // namespace

std::string_view version() {
  return OCLSP_VERSION;
}

std::string helperProgram(std::string_view name) {
  return joinPath(programFolder(), name);
}

std::string privateFile(std::string_view name) {
  return joinPath(joinPath(parentOf(programFolder()), OCLSP_PRIVATE_DIR), name);
}

}  // namespace oclsp
