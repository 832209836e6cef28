// Reads the assembly that compilers write as text. Lines of a header count as having no place, since code is
// asked for with the user's headers inlined.
#pragma once

#include <string_view>
#include <vector>

#include "driver/code/listing.hpp"

namespace oclsp {

/// As LLVM's AMDGPU back end writes it.
std::vector<CodeFunction> readAmdAssembly(std::string_view text);
std::vector<CodeFunction> readPtx(std::string_view text);
/// As `nvdisasm -c` prints it, with or without `-g`.
std::vector<CodeFunction> readSass(std::string_view text);

/// Indented, with the operands in a column of their own and no runs of white space.
std::string instructionLine(std::string_view instruction);

/// The first word of an instruction that is no predicate, or the whole of a label.
std::string_view mnemonicOf(std::string_view line);

}  // namespace oclsp
