// Reads the ELF file that Intel's compiler makes of a program, its "zebin".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/build.hpp"
#include "driver/worker/offline/elf_file.hpp"

namespace oclsp {

/// The compiler puts the functions that it does not inline into a kernel of this name.
inline constexpr std::string_view intelFunctionsKernel = "Intel_Symbol_Table_Void_Program";

std::vector<KernelFacts> intelKernels(const ElfFile& zebin);

/// What the program uses and does not define. ocloc leaves those for the runtime to refuse.
std::vector<std::string> undefinedSymbols(const ElfFile& zebin);

}  // namespace oclsp
