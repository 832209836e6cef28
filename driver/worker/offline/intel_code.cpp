#include "driver/worker/offline/intel_code.hpp"

#include <array>
#include <iterator>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/os/shared_library.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "driver/code/assembly_text.hpp"
#include "driver/worker/offline/byte_reader.hpp"
#include "driver/worker/offline/intel_figures.hpp"
#include "driver/worker/offline/line_table.hpp"
#include "driver/worker/offline/ocloc.hpp"

namespace oclsp {
namespace {

/// IGA's "kernel view".
struct Iga {
  void* (*create)(uint32_t, const void*, size_t, int*, char*, size_t, int) = nullptr;
  void (*destroy)(void*) = nullptr;
  int32_t (*sizeAt)(const void*, int32_t) = nullptr;
  uint32_t (*isJumpTarget)(const void*, int32_t) = nullptr;
  size_t (*syntaxAt)(const void*, int32_t, char*, size_t, uint32_t, void*, void*) = nullptr;

  bool load() {
    const std::string name = thisSystem == System::Windows
                                 ? ocloc::loadCompanion({"iga64.dll"})
                                 : ocloc::loadCompanion({"libiga64.so.2", "libiga64.so.1", "libiga64.so"});
    return importFunction(create, "kv_create", name) && importFunction(destroy, "kv_delete", name) &&
           importFunction(sizeAt, "kv_get_inst_size", name) &&
           importFunction(isJumpTarget, "kv_is_inst_target", name) &&
           importFunction(syntaxAt, "kv_get_inst_syntax", name);
  }
};

struct KernelCode {
  std::string_view name;
  std::string_view bytes;
  LineTable lines;
};

/// Has only its label if IGA cannot decode the kernel.
CodeFunction disassemble(const Iga& iga, const KernelCode& kernel, uint32_t platform) {
  const std::string name = printable(kernel.name);
  CodeFunction function{name, name != intelFunctionsKernel, {{name + ":"}}};
  std::array<char, 1024> text{};
  int status = 0;
  const std::unique_ptr<void, void (*)(void*)> view(
      iga.create(platform, kernel.bytes.data(), kernel.bytes.size(), &status, text.data(), text.size(), 0),
      iga.destroy);
  if (!view) return function;
  for (int32_t offset = 0, size = 0; (size = iga.sizeAt(view.get(), offset)) > 0; offset += size) {
    if (offset > 0 && iga.isJumpTarget(view.get(), offset) != 0)
      function.lines.push_back({"L" + std::to_string(offset) + ":"});
    iga.syntaxAt(view.get(), offset, text.data(), text.size(), 0, nullptr, nullptr);
    const std::string_view instruction = text.data();
    CodeLine& line =
        function.lines.emplace_back(CodeLine{instructionLine(instruction.substr(0, instruction.find("//")))});
    if (const auto after = kernel.lines.upper_bound(offset); after != kernel.lines.begin())
      std::tie(line.line, line.column) = std::prev(after)->second;
  }
  // The code is padded with zeros.
  const auto isPadding = [](const CodeLine& line) {
    return line.text.ends_with(':') || isAmong(mnemonicOf(line.text), "illegal nop");
  };
  while (function.lines.size() > 1 && isPadding(function.lines.back())) function.lines.pop_back();
  return function;
}

CodeListing disassemble(const std::vector<KernelCode>& kernels, uint32_t platform) {
  Iga iga;
  if (!iga.load())
    return {.note = "Intel's disassembler, libiga64, is not installed. It comes with Intel's compiler, IGC."};
  CodeListing listing;
  for (const KernelCode& kernel : kernels) {
    listing.functions.push_back(disassemble(iga, kernel, platform));
    if (listing.functions.back().lines.size() == 1)
      return {.note = "Intel's disassembler cannot read this target's code."};
  }
  return listing;
}

}  // namespace

CodeListing disassembleZebin(const ElfFile& zebin, uint32_t platform) {
  std::map<std::string_view, LineTable> tables = readLineTables(zebin);
  std::vector<KernelCode> kernels;
  for (const ElfSection& section : zebin.sections()) {
    std::string_view name = section.name;
    if (takePrefix(name, ".text."))
      kernels.push_back(
          {name, section.bytes, std::move(tables[tables.contains(name) ? name : section.name])});
  }
  return disassemble(kernels, platform);
}

CodeListing disassembleDebugFile(std::string_view bytes, uint32_t platform) {
  ByteReader reader(bytes);
  std::vector<KernelCode> kernels;
  for (uint64_t left = reader.skip(24).number(4); left > 0; --left) {
    const uint64_t nameSize = reader.number(4);
    const uint64_t fileSize = reader.number(4);
    const uint64_t restSize = reader.number(4);
    const std::string_view name = reader.take(nameSize);
    const std::string_view content = reader.take(fileSize);
    reader.skip(restSize);
    if (content.empty()) continue;
    const ElfFile file(content);
    std::map<std::string_view, LineTable> tables = readLineTables(file);
    kernels.push_back({name.substr(0, name.find('\0')), file.section(".text"),
                       tables.empty() ? LineTable() : std::move(tables.begin()->second)});
  }
  return disassemble(kernels, platform);
}

}  // namespace oclsp
