// Which device, program and kernel the generated code is shown for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/ide/code/generated_code.hpp"

namespace oclsp::ide {

struct CodeDevice {
  /// Null if none gives code.
  DevicePtr device;
  /// Then why, and which would, as sentences.
  std::string problem;
};

/// The first of the selected devices that gives code.
Task<CodeDevice> chooseCodeDevice(Compiler* compiler, DeviceQuery query);

/// The first variant of each program, with those first that spell `kernel` or hold `cursor`.
std::vector<ProgramPtr> programsForCode(Project& project, std::vector<ProgramPtr> programs,
                                        const std::string& kernel, const std::optional<Location>& cursor);

/// The kernel that holds the cursor or calls the function that does, else the last before it, else the first.
/// The program must have one.
std::string kernelNear(const ProgramCode& code, const std::optional<Location>& cursor);

}  // namespace oclsp::ide
