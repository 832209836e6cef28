#pragma once

#include <string_view>

#include "driver/build.hpp"

namespace oclsp {

/// `binary` is what NVIDIA's driver gives for a program that was built with `options`, and is PTX. SASS is
/// made of it by running ptxas and nvdisasm in the working folder. Where that fails, the listing has the PTX
/// and a note.
CodeListing nvidiaCode(std::string_view binary, std::string_view options, const CodeRequest& request);

}  // namespace oclsp
