#include "base/os/shared_library.hpp"

#include <dlfcn.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

#include "base/os/native.hpp"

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

std::vector<Path> loadedLibraries() {
  std::vector<Path> files{runningProgram()};
#ifdef __APPLE__
  for (uint32_t index = 0; const char* name = _dyld_get_image_name(index); ++index) files.emplace_back(name);
#else
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    static_cast<std::vector<Path>*>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &files);
#endif
  // The list has the program with no name, and the kernel's own library, which is no file.
  std::erase_if(files, [](const Path& file) { return file.parent().empty(); });
  for (Path& file : files) file = file.canonical();
  return files;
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
