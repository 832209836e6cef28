#include "lsp/cli/doctor/findings.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr std::array<std::string_view, 13> stepNames{
    "loader",          "drivers",  "platforms", "devices",   "empty kernel", "embedded headers", "link",
    "offline targets", "settings", "libclang",  "host code", "tools",        "confinement"};

bool fails(const DoctorFinding& finding, size_t workingDevices) {
  return finding.health == Health::Failure || (finding.health == Health::Obstacle && workingDevices == 0);
}

std::string row(std::string_view health, std::string_view step, std::string_view text) {
  const std::string start = fmt::format("{:<9}{:<18}", health, step);
  return start + replaceAll(printable(trim(text)), "\n", "\n" + std::string(start.size(), ' ')) + "\n";
}

}  // namespace

bool DoctorReport::healthy() const {
  return workingDevices > 0 && std::ranges::count(findings, Health::Failure, &DoctorFinding::health) == 0;
}

std::string DoctorReport::render() const {
  std::string out;
  std::string_view failedStep;
  for (size_t step = 0; step < stepNames.size(); ++step) {
    const size_t before = out.size();
    for (const DoctorFinding& finding : findings) {
      if (finding.step != static_cast<DoctorStep>(step)) continue;
      const bool failed = fails(finding, workingDevices);
      if (failed && failedStep.empty()) failedStep = stepNames[step];
      const char* passed = finding.health == Health::Good     ? "ok"
                           : finding.health == Health::Absent ? "skipped"
                                                              : "warning";
      out += row(failed ? "FAILED" : passed, stepNames[step], finding.text + "\n" + finding.advice);
    }
    if (out.size() == before) out += row("skipped", stepNames[step], "nothing to test");
  }
  if (!healthy())
    return out + fmt::format("\nThe step \"{}\" failed. Mend it, and run this again.\n", failedStep);
  const char* work = workingDevices == 1 ? "device works" : "devices work";
  std::vector<std::string> losses;
  for (const DoctorFinding& finding : findings) {
    if (!finding.loss.empty()) addOnce(losses, finding.loss);
  }
  const std::string rest = losses.empty() ? "and oclsp is ready" : "but " + join(losses, ", and ");
  return out + printable(fmt::format("\n{} {}, {}.\n", workingDevices, work, rest));
}

}  // namespace oclsp
