#include "driver/log/usage.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "base/strings.hpp"
#include "driver/log/log_text.hpp"
#include "driver/log/symbol_names.hpp"

namespace oclsp {
namespace {

/// An Intel GPU counts its spills in registers, which hold 32 bytes up to Xe-HPG and more after that.
constexpr uint64_t intelRegisterBytes = 32;
constexpr std::string_view beforeIntelSpills = " and spilled around ";

std::optional<std::string_view> after(std::string_view line, std::string_view words) {
  const size_t found = line.find(words);
  return found == npos ? std::nullopt : std::optional(line.substr(found + words.size()));
}

std::optional<uint64_t> numberAfter(std::string_view line, std::string_view words) {
  auto rest = after(line, words);
  return rest ? takeNumber(*rest) : std::nullopt;
}

KernelFacts* kernelNamed(std::string_view name, std::vector<KernelFacts>& kernels) {
  const auto found = std::ranges::find(kernels, name, &KernelFacts::name);
  return found == kernels.end() ? nullptr : &*found;
}

/// "kernel k  compiled SIMD32 allocated 128 regs and spilled around 212"
void readIntelGpu(std::string_view line, std::vector<KernelFacts>& kernels) {
  const auto registers = numberAfter(line, " allocated ");
  KernelFacts* kernel =
      registers && contains(line, " SIMD") ? kernelNamed(symbolIn(line).name, kernels) : nullptr;
  if (kernel == nullptr) return;
  kernel->registers = registers;
  if (const auto spilled = numberAfter(line, beforeIntelSpills); spilled && !kernel->spillBytes)
    kernel->spillBytes = *spilled * intelRegisterBytes;
}

}  // namespace

void addReportedUsage(std::string_view log, std::vector<KernelFacts>& kernels) {
  const std::string plain = plainLog(log);
  // ptxas lists the properties of the functions that a kernel calls too, among the kernel's own lines.
  KernelFacts* entry = nullptr;
  KernelFacts* described = nullptr;
  for (const std::string_view line : logLines(plain)) {
    if (contains(line, "Compiling entry function ")) {
      entry = kernelNamed(symbolIn(line).name, kernels);
    } else if (const auto name = after(line, "Function properties for ")) {
      described = kernelNamed(demangled(*name), kernels);
    } else if (const auto stores = numberAfter(line, " bytes stack frame, ")) {
      if (described == nullptr) continue;
      described->spillBytes = stores;
      // A driver may put "ptxas" and a dot before the figure.
      std::string_view frame = line.substr(line.find_first_of("0123456789"));
      described->scratchBytes = takeNumber(frame);
    } else if (const auto registers = numberAfter(line, ": Used ")) {
      // The report may be cut off within the number.
      if (entry != nullptr && contains(line, " register")) entry->registers = registers;
    } else {
      readIntelGpu(line, kernels);
    }
  }
}

bool reportsSpills(std::string_view message) {
  return contains(message, beforeIntelSpills);
}

}  // namespace oclsp
