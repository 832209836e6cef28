// Generated code as people read it: instructions and labels, with no directives.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/fields.hpp"

namespace oclsp {

enum class CodeKind {
  /// The instructions of an AMD or Intel GPU.
  Isa,
  /// NVIDIA's intermediate assembly, and the instructions that ptxas makes of it.
  Ptx,
  Sass,
};

struct CodeLine {
  /// A label starts in the first column, and an instruction is indented.
  std::string text;
  /// In the main source. Both count from 1, and 0 means that the compiler gives none.
  uint32_t line = 0;
  uint32_t column = 0;
  OCLSP_SERIALIZED(text, line, column)
};

struct CodeFunction {
  std::string name;
  bool isKernel = false;
  /// The first is the function's own label.
  std::vector<CodeLine> lines;
  OCLSP_SERIALIZED(name, isKernel, lines)
};

struct CodeListing {
  CodeKind kind = CodeKind::Isa;
  std::vector<CodeFunction> functions;
  /// A sentence: why there is no code, why it is of another kind than was asked for, or which tool made it.
  std::string note;
  OCLSP_SERIALIZED(kind, functions, note)
};

}  // namespace oclsp
