#include "base/os/shared_library.hpp"

#include <dlfcn.h>

namespace oclsp {
namespace {

void* handleIfLoaded(const std::string& library) {
  return library.empty() ? nullptr : dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

Path fileAtAddress(void* address) {
  Dl_info owner{};
  return dladdr(address, &owner) == 0 ? Path() : Path(owner.dli_fname).canonical();
}

}  // namespace

std::string loadLibrary(const std::string& library) {
  return dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) == nullptr ? dlerror() : "";
}

void preloadLibrary(const std::string& library) {
  dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
}

bool isLibraryLoaded(const std::string& library) {
  return handleIfLoaded(library) != nullptr;
}

std::string portableNameOf(const Path& library) {
  return library.str();
}

void* addressOfFunction(const char* function, const std::string& library) {
  void* handle = handleIfLoaded(library);
  return handle == nullptr ? nullptr : dlsym(handle, function);
}

Path fileOfFunction(const char* function, const std::string& library) {
  return fileAtAddress(addressOfFunction(function, library));
}

}  // namespace oclsp
