// Tells OpenCL C from the other text that hosts keep in strings.
#pragma once

#include <string_view>
#include <vector>

namespace oclsp::host {

struct ProgramText {
  /// The offsets of the words `kernel` that begin a kernel's head.
  std::vector<size_t> kernels;
  /// It is CUDA, Metal, host code or prose, and a kernel in it is not meant to be built as it stands.
  bool isForeign = false;
  /// It closes all the braces that it opens, and has some.
  bool hasWholeBodies = false;
};

ProgramText examineText(std::string_view text);

}  // namespace oclsp::host
