// Takes from a helper process the rights that a compiler does not need.
#pragma once

#include <string>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// From here on, this process and all that it starts can write only below `writableFolders`, to the paths in
/// OCLSP_WRITABLE and to the device nodes of accelerators. They cannot use the network, nor signal or trace
/// another process. Reading is not limited.
///
/// Call it before any thread is started, since Landlock binds only the calling thread. Returns why the system
/// cannot do all of this, as a clause, or nothing. What it can do is then still done.
std::string confineProcess(const std::vector<Path>& writableFolders);

}  // namespace oclsp
