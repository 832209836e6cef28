#include "driver/worker/offline/elf_file.hpp"

#include <algorithm>
#include <string>

#include "driver/worker/offline/byte_reader.hpp"

namespace oclsp {

ElfFile::ElfFile(std::string_view bytes) {
  if (!bytes.starts_with("\177ELF\2\1"))
    throw CompilerUnusable("it wrote a binary that is no 64-bit ELF file");
  const auto at = [bytes](uint64_t offset) { return ByteReader(bytes).skip(offset); };
  const uint64_t table = at(0x28).number(8);
  const uint64_t entrySize = at(0x3A).number(2);
  const auto field = [&](uint64_t section, uint64_t offset, size_t width) {
    return at(table).skip(section * entrySize + offset).number(width);
  };
  const auto contentOf = [&](uint64_t section) {
    constexpr uint64_t takesNoRoom = 8;
    if (field(section, 0x04, 4) == takesNoRoom) return std::string_view();
    return at(field(section, 0x18, 8)).take(field(section, 0x20, 8));
  };

  const std::string_view names = contentOf(at(0x3E).number(2));
  for (uint64_t index = 0, count = at(0x3C).number(2); index < count; ++index) {
    sections_.push_back({ByteReader(names).skip(field(index, 0, 4)).text(), contentOf(index)});
    if (sections_.back().name != ".symtab") continue;
    const std::string_view symbolNames = contentOf(field(index, 0x28, 4));
    for (ByteReader entries(sections_.back().bytes); !entries.empty(); entries.skip(16)) {
      const std::string_view name = ByteReader(symbolNames).skip(entries.number(4)).text();
      symbols_.push_back({name, entries.skip(2).number(2) != 0});
    }
  }
}

std::string_view ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? std::string_view() : found->bytes;
}

std::map<uint64_t, std::string_view> ElfFile::relocationsOf(std::string_view name) const {
  std::map<uint64_t, std::string_view> relocations;
  for (ByteReader entries(section(".rela" + std::string(name))); !entries.empty(); entries.skip(8)) {
    const uint64_t offset = entries.number(8);
    const uint64_t symbol = entries.skip(4).number(4);
    if (symbol < symbols_.size()) relocations[offset] = symbols_[symbol].name;
  }
  return relocations;
}

}  // namespace oclsp
