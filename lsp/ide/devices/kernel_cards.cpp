#include "lsp/ide/devices/kernel_cards.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/ide/devices/card.hpp"
#include "lsp/ide/devices/device_table.hpp"

namespace oclsp {
namespace {

std::string requiredSize(const KernelFacts& kernel) {
  const auto [x, y, z] = kernel.requiredWorkGroupSize;
  return x == 0 ? "" : fmt::format("{} × {} × {}", x, y, z);
}

std::string registerUse(const KernelFacts& kernel) {
  std::vector<std::string> parts;
  if (kernel.registers) parts.push_back(fmt::format("{} registers", *kernel.registers));
  if (kernel.spillBytes.value_or(0) > 0) parts.push_back(readableBytes(*kernel.spillBytes) + " spilled");
  return join(parts, ", ");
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
std::string shortLocalMemoryOf(const KernelFacts& kernel) {
  std::string fixed = readableBytes(kernel.localBytes) + " local";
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
  const std::string required = requiredSize(kernel);
  std::string text = required.empty() ? "" : required + " required; ";
  text += fmt::format("up to {} work-items{}; the device allows {}", kernel.maxWorkGroupSize,
                      understatesKernelWorkGroups(device) ? ", by the driver's cautious figure" : "",
                      workGroupLimit(device));
  if (kernel.preferredMultiple > 0) text += fmt::format("; preferred multiple {}", kernel.preferredMultiple);
  return text;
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
  const std::string registers = registerUse(kernel);
  card.add(fmt::format("Private memory: {} for each work-item{}", readableBytes(kernel.privateBytes),
                       registers.empty() ? "" : "; " + registers));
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

std::string kernelSummary(const KernelReport& kernel) {
  const KernelFacts& facts = kernel.facts;
  const std::string required = requiredSize(facts);
  std::vector<std::string> parts{shortLocalMemoryOf(facts), readableBytes(facts.privateBytes) + " private",
                                 required.empty() ? fmt::format("work-group up to {}", facts.maxWorkGroupSize)
                                                  : "work-group " + required};
  if (const std::string registers = registerUse(facts); !registers.empty()) parts.push_back(registers);
  if (!facts.unmeasured.empty()) parts = {"no figures: " + facts.unmeasured};
  if (kernel.outdated) parts.emplace_back("older build");

  // A kernel whose name is made by a macro does not stand at its name.
  const std::string name =
      facts.name.empty() || kernel.location.spelling() == facts.name ? "" : facts.name + ": ";
  const std::string variant = kernel.variant.empty() ? "" : ", variant " + kernel.variant;
  return printable(
      fmt::format("{}{} · on {}{}", name, join(parts, " · "), shortLabel(*kernel.device), variant));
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
