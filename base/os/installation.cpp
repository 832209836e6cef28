#include "base/os/installation.hpp"

#include "base/os/native.hpp"
#include "base/os/system.hpp"

namespace oclsp {
namespace {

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
  return programFolder() / programFileName(name);
}

Path privateFile(std::string_view name) {
  return programFolder().parent() / OCLSP_PRIVATE_DIR / name;
}

}  // namespace oclsp
