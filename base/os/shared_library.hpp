// Loading shared libraries, which are never unloaded. A library is named by a path, or by a bare file name
// that the system looks for.
#pragma once

#include <string>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// Returns why it cannot, in the system's words, or nothing.
std::string loadLibrary(const std::string& library);
/// Loads it as if this program had been linked with it, so that libraries that are loaded later use it too.
void preloadLibrary(const std::string& library);
bool isLibraryLoaded(const std::string& library);
/// The canonical paths of this program and of all the libraries that are loaded into it.
std::vector<Path> loadedLibraries();
/// How to name a library to other code that is to load it. On Windows that may know only the user's code
/// page.
std::string portableNameOf(const Path& library);

/// Null unless the library is loaded, and it or a library that it links has the function.
void* addressOfFunction(const char* function, const std::string& library);

/// Points `pointer` at a function of a loaded library. Returns whether there is one.
template <typename Function>
bool importFunction(Function*& pointer, const char* function, const std::string& library) {
  pointer = reinterpret_cast<Function*>(addressOfFunction(function, library));
  return pointer != nullptr;
}

/// The file that holds `function` for a loaded library, which may be another library that it links. Empty if
/// there is none.
Path fileOfFunction(const char* function, const std::string& library);

}  // namespace oclsp
