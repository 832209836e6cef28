#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace oclsp {

struct ElfSection {
  std::string_view name;
  std::string_view bytes;
};

struct ElfSymbol {
  std::string_view name;
  bool isDefined = false;
};

/// A view of a 64-bit little-endian ELF file. Malformed bytes throw `CompilerUnusable`.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::vector<ElfSymbol>& symbols() const { return symbols_; }
  /// Empty if there is no such section.
  std::string_view section(std::string_view name) const;
  /// For each offset in the section that is relocated, the name of the symbol.
  std::map<uint64_t, std::string_view> relocationsOf(std::string_view name) const;

 private:
  std::vector<ElfSection> sections_;
  std::vector<ElfSymbol> symbols_;
};

}  // namespace oclsp
