#include "driver/worker/load_time_code.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/strings.hpp"
#include "driver/worker/bitstream.hpp"

namespace oclsp {
namespace {

/// The bitcode, up to the end of the binary. Intel's CPU runtime wraps it in an ELF file and PoCL in a format
/// of its own, each after a header that holds nothing of the source. In other formats, the same bytes could
/// be a constant of the program's.
std::string_view bitcodeIn(std::string_view binary) {
  constexpr auto containers = std::to_array<std::string_view>({bitcodeMagic, "\177ELF", "poclbin"});
  constexpr size_t longestHeader = 1024;
  const size_t start = binary.substr(0, longestHeader).find(bitcodeMagic);
  const auto beginsBinary = [binary](std::string_view magic) { return binary.starts_with(magic); };
  return start != npos && std::ranges::any_of(containers, beginsBinary) ? binary.substr(start) : "";
}

/// The parts of an LLVM module that bear on loading it. The numbers are those of LLVM's bitcode format.
class ModuleSummary {
 public:
  /// Returns false at the table of names, which follows the module.
  bool add(const BitcodeRecord& record) {
    enum : uint64_t { Module = 8, AttributeGroups = 10, Constants = 11, StringTable = 23 };
    constexpr std::array<uint64_t, 4> inlineAssembly{18, 23, 28, 30};
    if (record.block == Module) addToModule(record);
    if (record.block == Constants && std::ranges::count(inlineAssembly, record.code) > 0)
      lowLevel_ = "assembly";
    // `#pragma clang section` becomes an attribute, such as "data-section".
    if (record.block == AttributeGroups && spellsSectionAttribute(record)) lowLevel_ = "a section of its own";
    if (record.block == StringTable) names_ = record.blob;
    return record.block != StringTable;
  }

  std::optional<std::string> loadTimeCode(bool runsOnHost) const {
    std::string lowLevel = lowLevel_;
    for (const Symbol& symbol : symbols_) {
      if (symbol.offset > names_.size()) return std::nullopt;
      std::string_view name = names_.substr(symbol.offset, symbol.size);
      // An assembler label may begin with this mark.
      if (name.starts_with('\1')) name.remove_prefix(1);
      if (name == "llvm.global_ctors") return "a constructor";
      if (name == "llvm.global_dtors") return "a destructor";
      if (symbol.exported && meansSomethingToLoaders(name))
        lowLevel = "the reserved symbol '" + printable(name) + "'";
    }
    return runsOnHost ? lowLevel : "";
  }

 private:
  struct Symbol {
    uint64_t offset = 0;
    uint64_t size = 0;
    /// Defined here, and seen by the linker.
    bool exported = false;
  };

  static std::string textOf(const BitcodeRecord& record) {
    return {record.operands.begin(), record.operands.end()};
  }

  static bool spellsSectionAttribute(const BitcodeRecord& record) {
    return contains(textOf(record), "-section");
  }

  /// LLVM's JIT may call a function whose name begins with "__orc_init_func.". No identifier has a dot, so
  /// only the compiler or an assembler label gives such a name.
  static bool meansSomethingToLoaders(std::string_view name) {
    constexpr auto harmless =
        std::to_array<std::string_view>({"llvm.used", "llvm.compiler.used", "llvm.global.annotations"});
    return name == "_init" || name == "_fini" ||
           (contains(name, ".") && std::ranges::count(harmless, name) == 0);
  }

  void addToModule(const BitcodeRecord& record) {
    enum : uint64_t { Assembly = 4, Section = 5, Variable = 7, Function = 8, Alias = 14, Resolver = 18 };
    enum : uint64_t { InternalLinkage = 3, PrivateLinkage = 9 };
    const std::vector<uint64_t>& fields = record.operands;
    if (record.code == Assembly) lowLevel_ = "assembly";
    if (record.code == Resolver) lowLevel_ = "an indirect function";
    if (record.code == Section && textOf(record) != "llvm.metadata") lowLevel_ = "a section of its own";
    if ((record.code == Variable || record.code == Function || record.code == Alias) && fields.size() > 5) {
      // The fifth field is a variable's initialiser, and says of a function that it is only declared.
      const bool defined = record.code == Alias || (fields[4] != 0) == (record.code == Variable);
      const bool local = fields[5] == InternalLinkage || fields[5] == PrivateLinkage;
      symbols_.push_back({fields[0], fields[1], defined && !local});
    }
  }

  std::vector<Symbol> symbols_;
  std::string_view names_;
  /// Something in the source that reaches the assembler or the linker directly, such as "assembly".
  std::string lowLevel_;
};

}  // namespace

std::optional<std::string> findLoadTimeCode(std::string_view binary, bool runsOnHost) {
  ModuleSummary summary;
  const auto add = [&summary](const BitcodeRecord& record) { return summary.add(record); };
  if (!readBitstream(bitcodeIn(binary), add)) return std::nullopt;
  return summary.loadTimeCode(runsOnHost);
}

}  // namespace oclsp
