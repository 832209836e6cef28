#include "driver/worker/offline/amd_figures.hpp"

#include <map>
#include <utility>

#include "base/strings.hpp"
#include "driver/worker/offline/amd_targets.hpp"
#include "driver/worker/offline/comgr.hpp"

namespace oclsp {
namespace {

/// For each function, the numbers in remarks such as "VGPRs: 11 [-Rpass-analysis=…]", by their titles.
using AmdRemarks = std::map<std::string, std::map<std::string, uint64_t, std::less<>>, std::less<>>;

AmdRemarks amdRemarksIn(std::string_view log) {
  AmdRemarks remarks;
  std::string function;
  for (std::string_view line : split(log, '\n')) {
    if (!contains(line, amdRemarksOption)) continue;
    line = line.substr(0, line.rfind(" ["));
    const size_t colon = line.rfind(": ");
    if (colon == npos) continue;
    std::string_view value = line.substr(colon + 2);
    const std::string_view title = trim(line.substr(0, colon).substr(line.rfind(':', colon - 1) + 1));
    if (title == "Function Name") {
      function = value;
    } else if (const auto number = takeNumber(value)) {
      remarks[function][std::string(title)] = *number;
    }
  }
  return remarks;
}

KernelArgument amdArgument(const Metadata& argument) {
  std::vector<std::string> qualifiers;
  if (const std::string& access = argument[".access"].text; !access.empty()) qualifiers.push_back(access);
  for (const std::string qualifier : {"const", "restrict", "volatile", "pipe"}) {
    if (argument[".is_" + qualifier].flag()) qualifiers.push_back(qualifier);
  }
  // Images and samplers are pointers to constant memory only inside the compiler.
  const std::string& kind = argument[".value_kind"].text;
  std::string space = argument[".address_space"].text;
  if (kind == "image") space = "global";
  if (kind == "sampler" || space.empty()) space = "private";
  return {printable(argument[".name"].text), printable(argument[".type_name"].text), std::move(space),
          join(qualifiers, " ")};
}

KernelFacts amdKernel(const Metadata& kernel) {
  KernelFacts facts{printable(kernel[".name"].text)};
  facts.localBytes = kernel[".group_segment_fixed_size"].number();
  facts.privateBytes = kernel[".private_segment_fixed_size"].number();
  facts.scratchBytes = facts.privateBytes;
  facts.maxWorkGroupSize = kernel[".max_flat_workgroup_size"].number();
  facts.preferredMultiple = kernel[".wavefront_size"].number();
  facts.simdWidth = facts.preferredMultiple;
  facts.registers = kernel[".vgpr_count"].number();
  facts.scalarRegisters = kernel[".sgpr_count"].number();
  facts.spilledRegisters = kernel[".vgpr_spill_count"].number();
  facts.spilledScalarRegisters = kernel[".sgpr_spill_count"].number();
  facts.requiredWorkGroupSize = kernel[".reqd_workgroup_size"].dimensions();
  for (const Metadata& argument : kernel[".args"].items) {
    if (!argument[".value_kind"].text.starts_with("hidden_"))
      facts.arguments.push_back(amdArgument(argument));
  }
  facts.argumentCount = facts.arguments.size();
  return facts;
}

}  // namespace

std::vector<KernelFacts> amdKernels(std::string_view target, std::string_view executable,
                                    std::string_view log) {
  AmdRemarks remarks = amdRemarksIn(log);
  const Metadata metadata = comgr::metadataOfExecutable(executable);
  std::vector<KernelFacts> kernels;
  for (const Metadata& kernel : metadata["amdhsa.kernels"].items) {
    // The compiler makes a kernel of each block that is enqueued.
    if (contains(kernel[".name"].text, "_block_invoke")) continue;
    KernelFacts& facts = kernels.emplace_back(amdKernel(kernel));
    if (const uint64_t waves = remarks[facts.name]["Occupancy [waves/SIMD]"]; waves > 0)
      facts.occupancy = amdOccupancy(target, facts, waves);
  }
  return kernels;
}

std::string withoutAmdRemarks(std::string_view log) {
  std::string kept;
  for (const std::string_view line : split(log, '\n')) {
    if (!contains(line, amdRemarksOption)) kept.append(line).append("\n");
  }
  return kept;
}

}  // namespace oclsp
