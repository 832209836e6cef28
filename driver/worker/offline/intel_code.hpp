// From what ocloc writes to instructions, through the library of Intel's assembler, IGA.
#pragma once

#include <cstdint>
#include <string_view>

#include "driver/code/listing.hpp"
#include "driver/worker/offline/elf_file.hpp"

namespace oclsp {

/// `platform` is the architecture's `assemblerPlatform`.
CodeListing disassembleZebin(const ElfFile& zebin, uint32_t platform);

/// The same from the debug file of ocloc's older format, which holds an ELF file for each kernel.
CodeListing disassembleDebugFile(std::string_view bytes, uint32_t platform);

}  // namespace oclsp
