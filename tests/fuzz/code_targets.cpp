// The targets for the binaries and the assembly that compilers write.
#include <string>
#include <vector>

#include "driver/code/assembly_text.hpp"
#include "driver/code/line_transfer.hpp"
#include "driver/worker/bitstream.hpp"
#include "driver/worker/load_time_code.hpp"
#include "driver/worker/offline/intel_figures.hpp"
#include "driver/worker/offline/line_table.hpp"
#include "driver/worker/offline/offline_compiler.hpp"
#include "tests/fuzz/promises.hpp"
#include "tests/fuzz/targets.hpp"

namespace oclsp::fuzz {
namespace {

void requireLinesTransfer(const std::vector<CodeLine>& annotated, std::vector<CodeLine> other) {
  std::vector<CodeLine> same = annotated;
  require(transferLines(same, annotated), "code is its own counterpart");
  for (size_t index = 0; index < same.size(); ++index)
    require(same[index].line == annotated[index].line, "the same code gets the same lines");
  transferLines(other, annotated);
}

}  // namespace

/// Also reads the line tables, and the metadata in Intel's YAML.
void elf(std::string_view input) try {
  const ElfFile file(input);
  for (const ElfSection& section : file.sections())
    require(isViewOf(section.name, input) && isViewOf(section.bytes, input), "a section lies in the file");
  for (const ElfSymbol& symbol : file.symbols())
    require(isViewOf(symbol.name, input), "a symbol's name lies in the file");
  undefinedSymbols(file);
  for (const KernelFacts& kernel : intelKernels(file)) {
    requirePrintable(kernel.name);
    for (const KernelArgument& argument : kernel.arguments)
      std::apply([](const auto&... words) { (requirePrintable(words), ...); }, argument.serializedFields());
  }
  for (const auto& [symbol, table] : readLineTables(file))
    require(isViewOf(symbol, input), "a line table's symbol lies in the file");
} catch (const CompilerUnusable& refusal) {
  requirePrintable(refusal.what());
}

void listings(std::string_view input) {
  for (const auto read : {readAmdAssembly, readPtx, readSass}) {
    const std::vector<CodeFunction> functions = read(input);
    for (const CodeFunction& function : functions) {
      require(!function.lines.empty() && function.lines.front().text == function.name + ":",
              "a function begins with its label");
      for (const CodeLine& line : function.lines) {
        requirePrintable(line.text);
        require(!contains(line.text, "\n"), "a line of a listing is one line");
      }
    }
    if (!functions.empty()) requireLinesTransfer(functions.front().lines, functions.back().lines);
  }
}

void bitcode(std::string_view input) {
  if (input.starts_with(bitcodeMagic)) {
    readBitstream(input, [input](const BitcodeRecord& record) {
      require(isViewOf(record.blob, input), "a blob lies in the bitcode");
      return true;
    });
  }
  const auto onDevice = findLoadTimeCode(input, false);
  const auto onHost = findLoadTimeCode(input, true);
  require(onDevice.has_value() == onHost.has_value() && (onDevice.value_or("").empty() || onHost == onDevice),
          "what runs on any device also runs on the host");
  requirePrintable(onHost.value_or(""));
}

}  // namespace oclsp::fuzz
