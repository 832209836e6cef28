// Lines that say nothing about the source, whether the build succeeds or not.
#include <array>

#include "driver/log/dialects/dialects.hpp"

namespace oclsp::dialect {
namespace {

constexpr auto patterns = std::to_array<std::string_view>({
    // Intel's CPU runtime.
    "Compilation started",
    "Compilation done",
    "Linking started",
    "Linking done",
    "Build started",
    "Device build started",
    "Device build done",
    "Options used by backend compiler:*",
    "Kernel * was * vectorized*",
    "Reload Program Binary Object.",
    "Done.",
    // Intel's GPU and FPGA compilers.
    "*uild succeeded.",
    "*cl build * succeeded.",
    "Compilation from IR - skipping loading of FCL",
    "Linker execution has succeeded!",
    "Command was: *ocloc*",
    "in function: * called by kernel*",
    "- '*'",
    "aoc: *....",
    "aoc: * successfully.",
    "aoc: Selected *",
    "aoc: Environment checks *",
    "Refer to * for details.",
    // NVIDIA 580 says this of every kernel.
    "*Warning: Function * is a kernel, so overriding noinline attribute*",
    // Qualcomm Adreno.
    "Pass",
    "* diagnostic generated.",
    "* diagnostics generated.",
    "* diagnostic(s) generated.",
    // Clang, LLVM and lld.
    "1 warning generated.",
    "* warnings generated.",
    "clang version *",
    "Target: *",
    "Thread model: *",
    "InstalledDir: *",
    "note: diagnostic msg:*",
    "*arning: Linking two modules of different *",
    ">>> *",
    // PoCL 7 repeats the function that the line before names.
    "-> Infringing function: *",
    // Hosts.
    "Build log:",
    "Build Log:",
});

}  // namespace

bool chatter(const LogLine& line, LogReader& /*reader*/) {
  return matchesAny(line.text, patterns);
}

}  // namespace oclsp::dialect
