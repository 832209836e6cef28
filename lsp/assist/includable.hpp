#pragma once

#include <string>
#include <string_view>

#include "base/paths.hpp"

namespace oclsp::assist {

/// Whether a file of this name is worth offering for an `#include`.
inline bool isIncludable(std::string_view name) {
  const std::string extension = extensionOf(name);
  return hasOpenClExtension(name) || extension == ".h" || extension == ".hpp" || extension == ".hh" ||
         extension == ".inc" || extension == ".inl" || extension == ".def" || extension == ".cuh";
}

}  // namespace oclsp::assist
