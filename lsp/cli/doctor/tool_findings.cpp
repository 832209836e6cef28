#include "lsp/cli/doctor/tool_findings.hpp"

#include <fmt/core.h>

#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "lsp/ide/format/clang_format.hpp"
#include "lsp/record/diagnose/host_lines.hpp"
#include "lsp/record/diagnose/oclgrind.hpp"

namespace oclsp {

std::vector<DoctorFinding> examineTools() {
  std::vector<DoctorFinding> findings;
  std::vector<std::string> installed;
  const auto examine = [&](const char* name, bool isInstalled, const char* loss, const std::string& advice) {
    if (isInstalled) {
      installed.emplace_back(name);
    } else {
      findings.push_back({DoctorStep::Tools, Health::Warning,
                          fmt::format("{} was not found, so {}", name, loss), advice + "."});
    }
  };
  examine("clang-format", !ide::findClangFormat().empty(), "files cannot be formatted",
          ide::clangFormatAdvice());
  if (thisSystem == System::Linux) {
    examine("Oclgrind", !findOclgrind().empty(), "`oclsp diagnose --sanitize` does not work",
            oclgrindAdvice());

    examine("addr2line", !findOnPath("addr2line").empty(),
            "`oclsp diagnose` cannot show the lines of a compiled host", addr2lineAdvice());
  }
  if (!installed.empty())
    findings.insert(findings.begin(), {DoctorStep::Tools, Health::Good, join(installed, ", ")});
  return findings;
}

}  // namespace oclsp
