#include "lsp/ide/devices/kernel_cards.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/ide/devices/card.hpp"
#include "lsp/ide/devices/short_label.hpp"

namespace oclsp {
namespace {

std::string requiredSize(const KernelFacts& kernel) {
  const auto [x, y, z] = kernel.requiredWorkGroupSize;
  return x == 0 ? "" : fmt::format("{} × {} × {}", x, y, z);
}

/// "42 → 57", or only "57" if that is what it was.
std::string withChange(const std::string& before, const std::string& now) {
  return before.empty() || before == now ? now : before + " → " + now;
}

std::string registerUse(const KernelFacts& kernel, const KernelFacts& before) {
  const auto count = [](std::optional<uint64_t> number) { return number ? std::to_string(*number) : ""; };
  std::vector<std::string> parts;
  if (kernel.registers)
    parts.push_back(withChange(count(before.registers), count(kernel.registers)) + " registers");
  if (kernel.scalarRegisters)
    parts.push_back(withChange(count(before.scalarRegisters), count(kernel.scalarRegisters)) + " scalar");
  if (spills(kernel) || spills(before))
    parts.push_back(withChange(spillAmount(before), spillAmount(kernel)) + " spilled");
  return join(parts, ", ");
}

/// What the compilers of GPUs tell. On Intel's, the width is the compiler's choice, and matters most.
std::vector<std::string> shortGpuFigures(const KernelFacts& kernel, const KernelFacts& before) {
  std::vector<std::string> parts;
  if (std::string registers = registerUse(kernel, before); !registers.empty())
    parts.push_back(std::move(registers));
  if (kernel.occupancy) {
    const bool differs = before.occupancy && before.occupancy->held != kernel.occupancy->held;
    parts.push_back("occupancy " + withChange(differs ? std::to_string(before.occupancy->held) : "",
                                              shortOccupancy(*kernel.occupancy)));
  } else if (kernel.simdWidth) {
    const auto width = [](const KernelFacts& facts) {
      return fmt::format("SIMD{}", facts.simdWidth.value_or(0));
    };
    parts.push_back(withChange(width(before), width(kernel)));
  }
  return parts;
}

void addGpuFigures(DeviceCard& card, const KernelFacts& kernel, const KernelFacts& before) {
  if (const std::string registers = registerUse(kernel, before); !registers.empty()) {
    const uint64_t scalars = kernel.spilledScalarRegisters.value_or(0);
    card.add("Registers: " + registers +
             (scalars > 0 ? fmt::format("; {} scalar ones are spilled", scalars) : ""));
  }
  if (kernel.scratchBytes) card.add("Scratch memory: " + readableBytes(*kernel.scratchBytes));
  if (kernel.simdWidth) card.add(fmt::format("SIMD width: {}", *kernel.simdWidth));
  if (const std::optional<Occupancy>& occupancy = kernel.occupancy) {
    card.add(fmt::format("Occupancy: {} of {} {}{}", occupancy->held, occupancy->most,
                         markdownText(occupancy->unit),
                         occupancy->limit.empty() ? "" : ", limited by " + markdownText(occupancy->limit)));
  }
}

std::string declarationOf(const KernelArgument& argument) {
  std::string words = argument.qualifiers + " " + argument.type;
  if (argument.type.ends_with('*')) {
    // `restrict` belongs to the pointer, and the other qualifiers to what it points at.
    const bool restricted = contains(argument.qualifiers, "restrict");
    words = argument.addressSpace + " " + replaceAll(words, "restrict", "") + (restricted ? " restrict" : "");
  }
  words += " " + argument.name;
  const auto parts = split(words, ' ');
  return join(std::vector<std::string>(parts.begin(), parts.end()), " ");
}

std::string argumentsOf(const KernelFacts& kernel) {
  constexpr size_t mostShown = 12;
  if (kernel.arguments.empty())
    return kernel.argumentCount == 0 ? "none" : std::to_string(kernel.argumentCount);
  const auto asCode = [](const KernelArgument& argument) { return markdownCode(declarationOf(argument)); };
  return shortList(collect(kernel.arguments, asCode), mostShown);
}

size_t localArguments(const KernelFacts& kernel) {
  return std::ranges::count(kernel.arguments, "local", &KernelArgument::addressSpace);
}

/// The driver's figure leaves out the arguments, whose sizes the host sets.
std::string shortLocalMemoryOf(const KernelFacts& kernel, const KernelFacts& before) {
  std::string fixed =
      withChange(readableBytes(before.localBytes), readableBytes(kernel.localBytes)) + " local";
  if (localArguments(kernel) == 0) return fixed;
  return kernel.localBytes == 0 ? "local set by the host" : fixed + ", and more set by the host";
}

std::string localMemoryOf(const KernelFacts& kernel, const Device& device) {
  std::string use = readableBytes(kernel.localBytes);
  if (const auto limit = device.number("CL_DEVICE_LOCAL_MEM_SIZE")) use += " of " + readableBytes(*limit);
  if (kernel.localBytes > 0 && doublesLocalMemory(device)) use += " (this driver counts each array twice)";
  return localArguments(kernel) > 0 ? use + ", plus what the host gives its `local` arguments" : use;
}

std::string workGroupOf(const KernelFacts& kernel, const Device& device) {
  std::vector<std::string> parts;
  if (const std::string required = requiredSize(kernel); !required.empty())
    parts.push_back(required + " required");
  if (kernel.maxWorkGroupSize > 0) {
    parts.push_back(
        fmt::format("up to {} work-items{}", kernel.maxWorkGroupSize,
                    understatesKernelWorkGroups(device) ? ", by the driver's cautious figure" : ""));
  }
  if (const uint64_t limit = workGroupLimit(device); limit > 0)
    parts.push_back(fmt::format("the device allows {}", limit));
  if (kernel.preferredMultiple > 0)
    parts.push_back(fmt::format("preferred multiple {}", kernel.preferredMultiple));
  return join(parts, "; ");
}

std::string cardOf(const KernelReport& report) {
  const KernelFacts& kernel = report.facts;
  DeviceCard card(*report.device);
  const std::string variant = report.variant.empty() ? "" : "variant " + report.variant;
  if (!kernel.unmeasured.empty()) {
    card.add("There are no figures, because " + markdownText(kernel.unmeasured) + ".");
    return card.markdown(variant);
  }
  if (report.outdated) card.add("These figures are from an older build. Save the file to measure again.");
  card.add("Local memory: " + localMemoryOf(kernel, *report.device));
  card.add(fmt::format("Private memory: {} for each work-item", readableBytes(kernel.privateBytes)));
  addGpuFigures(card, kernel, report.before ? *report.before : kernel);
  card.add("Work-group: " + workGroupOf(kernel, *report.device));
  card.add("Arguments: " + argumentsOf(kernel));
  return card.markdown(variant);
}

std::string pendingCard(const Device& device, LinkTime linkTime) {
  DeviceCard card(device);
  if (linkTime == LinkTime::Never) {
    card.add("There are no figures, because `linkOn` is `never` in the settings.");
  } else {
    card.add(fmt::format("The figures are pending. They come when the file links without errors, on {}.",
                         linkTime == LinkTime::Save ? "save" : "open and on save"));
  }
  return card.markdown();
}

}  // namespace

std::string shortOccupancy(const Occupancy& occupancy) {
  return fmt::format("{} of {}{}", occupancy.held, occupancy.most,
                     occupancy.limit.empty() ? "" : " (" + oneLine(occupancy.limit) + ")");
}

std::string kernelSummary(const KernelReport& kernel) {
  const KernelFacts& facts = kernel.facts;
  const KernelFacts& before = kernel.before ? *kernel.before : facts;
  std::vector<std::string> parts = shortGpuFigures(facts, before);
  parts.push_back(shortLocalMemoryOf(facts, before));
  parts.push_back(withChange(readableBytes(before.privateBytes), readableBytes(facts.privateBytes)) +
                  " private");
  if (const std::string required = requiredSize(facts); !required.empty()) {
    parts.push_back("work-group " + required);
  } else if (!kernel.device->isOffline()) {
    parts.push_back(fmt::format("work-group up to {}", facts.maxWorkGroupSize));
  }
  if (!facts.unmeasured.empty()) parts = {"no figures: " + facts.unmeasured};
  if (kernel.outdated) parts.emplace_back("older build");

  // A kernel whose name is made by a macro does not stand at its name.
  const std::string name =
      facts.name.empty() || kernel.location.spelling() == facts.name ? "" : facts.name + ": ";
  const std::string variant = kernel.variant.empty() ? "" : ", variant " + kernel.variant;
  // An offline compiler's figures depend on its version, which its whole label gives.
  const std::string device = kernel.device->isOffline() ? kernel.device->label() : shortLabel(*kernel.device);
  return printable(fmt::format("{}{} · on {}{}", name, join(parts, " · "), device, variant));
}

std::string describeKernel(std::string_view name, std::span<const KernelReport> reports,
                           std::span<const DevicePtr> inUse, LinkTime linkTime) {
  std::vector<std::string> cards;
  for (const DevicePtr& device : inUse) {
    const size_t before = cards.size();
    for (const KernelReport& report : reports) {
      if ((report.facts.name == name || report.facts.name.empty()) &&
          report.device->address == device->address)
        cards.push_back(cardOf(report));
    }
    if (cards.size() == before) cards.push_back(pendingCard(*device, linkTime));
  }
  return join(cards, "\n\n");
}

}  // namespace oclsp
