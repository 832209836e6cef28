// Keeps all that a driver writes inside the worker's private folder.
#pragma once

#include <string>

#include "base/os/private_folder.hpp"

namespace oclsp {

PrivateFolder makeWorkerFolder();

/// Makes the loader see only `library`, turns the drivers' disk caches off, and moves this process into an
/// empty folder, since Rusticl and Oclgrind prefer a file there to an embedded header.
void prepareEnvironment(const Path& folder, const std::string& library);

/// PoCL leaves files behind for each build, even with its cache off.
void clearDriverCache(const Path& folder);

}  // namespace oclsp
