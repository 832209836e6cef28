#include "driver/worker/offline/intel_figures.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "driver/worker/offline/metadata.hpp"

namespace oclsp {
namespace {

/// The runtime defines these when it loads a program.
constexpr auto runtimeSymbols =
    std::to_array<std::string_view>({"__INTEL_*", "INTEL_PATCH_*", "__SubDeviceID"});

KernelArgument intelArgument(const Metadata& argument) {
  const auto wordsOf = [&argument](const char* key) {
    const std::string& text = argument[key].text;
    return text == "NONE" ? "" : printable(replaceAll(text, "__", ""));
  };
  // The type is followed by its size, as in "float*;8".
  const std::string& type = argument["type_name"].text;
  return {printable(argument["name"].text), printable(type.substr(0, type.find(';'))),
          wordsOf("address_qualifier"),
          std::string(trim(wordsOf("access_qualifier") + " " + wordsOf("type_qualifiers")))};
}

/// A buffer's size is for a hardware thread, which runs a whole sub-group, unless it says otherwise.
void addPrivateMemory(KernelFacts& facts, const Metadata& buffers) {
  const uint64_t width = std::max<uint64_t>(facts.simdWidth.value_or(1), 1);
  facts.scratchBytes = 0;
  for (const Metadata& buffer : buffers.items) {
    const uint64_t bytes = buffer["size"].number();
    facts.privateBytes += buffer["is_simt_thread"].flag() ? bytes : bytes / width;
    if (buffer["type"].text == "scratch") *facts.scratchBytes += bytes;
  }
}

KernelFacts intelKernel(const Metadata& kernel) {
  const Metadata& environment = kernel["execution_env"];
  KernelFacts facts{printable(kernel["name"].text)};
  facts.localBytes = environment["slm_size"].number();
  facts.preferredMultiple = environment["simd_size"].number();
  facts.simdWidth = facts.preferredMultiple;
  facts.registers = environment["grf_count"].number();
  if (const Metadata& spilled = environment["spill_size"]; !spilled.text.empty())
    facts.spillBytes = spilled.number();
  facts.requiredWorkGroupSize = environment["required_work_group_size"].dimensions();
  addPrivateMemory(facts, kernel["per_thread_memory_buffers"]);
  return facts;
}

}  // namespace

std::vector<KernelFacts> intelKernels(const ElfFile& zebin) {
  const Metadata info = readYaml(zebin.section(".ze_info"));
  std::map<std::string_view, const Metadata*> details;
  for (const Metadata& kernel : info["kernels_misc_info"].items) details[kernel["name"].text] = &kernel;

  std::vector<KernelFacts> kernels;
  for (const Metadata& kernel : info["kernels"].items) {
    if (kernel["name"].text == intelFunctionsKernel) continue;
    KernelFacts& facts = kernels.emplace_back(intelKernel(kernel));
    if (const Metadata* more = details[kernel["name"].text]) {
      for (const Metadata& argument : (*more)["args_info"].items)
        facts.arguments.push_back(intelArgument(argument));
    }
    facts.argumentCount = facts.arguments.size();
  }
  return kernels;
}

std::vector<std::string> undefinedSymbols(const ElfFile& zebin) {
  std::vector<std::string> names;
  for (const ElfSymbol& symbol : zebin.symbols()) {
    if (!symbol.isDefined && !symbol.name.empty() && !matchesAny(symbol.name, runtimeSymbols))
      names.emplace_back(symbol.name);
  }
  return names;
}

}  // namespace oclsp
