#include "base/os/shared_library.hpp"

#include <algorithm>

#include "base/os/files.hpp"
#include "base/os/windows/win32.hpp"

// This needs windows.h first.
#include <psapi.h>

namespace oclsp {
namespace {

HMODULE moduleIfLoaded(const std::string& library) {
  return library.empty() ? nullptr : GetModuleHandleW(withBackslashes(Path(library).normalized()).c_str());
}

}  // namespace

std::string loadLibrary(const std::string& library) {
  // Otherwise Windows also looks in the working folder, which is a project that anybody may have written.
  SetDllDirectoryW(L"");
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, nullptr);
  const Path path = Path(library).normalized();
  const DWORD besideIt = path.isAbsolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
  if (LoadLibraryExW(withBackslashes(path).c_str(), nullptr, besideIt) != nullptr) return {};
  const int error = lastError();
  // Windows has one error for both, and does not name the library that it misses.
  if (error == ERROR_MOD_NOT_FOUND)
    return library +
           (path.isAbsolute() && isRegularFile(path) ? " needs a missing library" : ": No such file");
  return library + ": " + errorText(error);
}

void preloadLibrary(const std::string& library) {
  loadLibrary(library);
}

bool isLibraryLoaded(const std::string& library) {
  return moduleIfLoaded(library) != nullptr;
}

std::vector<Path> loadedLibraries() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(),
                     static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  std::vector<Path> files;
  files.reserve(modules.size());
  for (HMODULE module : modules) files.push_back(Path(fileOfModule(module)).canonical());
  return files;
}

std::string portableNameOf(const Path& library) {
  return shortFormOf(withBackslashes(library));
}

void* addressOfFunction(const char* function, const std::string& library) {
  HMODULE module = moduleIfLoaded(library);
  return module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, function));
}

Path fileOfFunction(const char* function, const std::string& library) {
  const void* address = addressOfFunction(function, library);
  return address == nullptr ? Path() : Path(fileOfModule(moduleAt(address))).canonical();
}

}  // namespace oclsp
