#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "driver/worker/offline/elf_file.hpp"

namespace oclsp {

/// From each offset in a kernel's code on, the line and the column. They are zero in a header.
using LineTable = std::map<uint64_t, std::pair<uint32_t, uint32_t>>;

/// Reads `.debug_line` of DWARF 2 to 4. The key is the symbol from which a table's addresses count.
std::map<std::string_view, LineTable> readLineTables(const ElfFile& file);

}  // namespace oclsp
