// Turns a unit and the text of its files into what a driver gets.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lsp/source/assembly.hpp"

namespace oclsp {

struct AssemblyOptions {
  /// One source and no headers, for clBuildProgram.
  bool inlineIncludes = false;
  /// What the device is known to predefine.
  const MacroValues* deviceMacros = nullptr;
};

}  // namespace oclsp
