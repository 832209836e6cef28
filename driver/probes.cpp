#include "driver/probes.hpp"

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/device/capability_macros.hpp"
#include "driver/log/status.hpp"
#include "driver/wire/tuning.hpp"

namespace oclsp {
namespace {

/// Valid everywhere, and warned about by every compiler that warns at all.
constexpr std::string_view kernel = "__kernel void oclsp_probe(__global int *v) { v[0] == 1; }\n";

BuildRequest requestFor(BuildKind kind, std::string source, std::string options = {}) {
  return {.kind = kind,
          .units = {{makeText(std::move(source)), {}, std::move(options)}},
          .timeout = tuning::startTime()};
}

BuildKind quickestKind(const Device& device) {
  return device.traits.compilesSeparately ? BuildKind::Compile : BuildKind::Build;
}

/// Tests the features that separate compilation relies on: nested headers, `#pragma once` and the linker.
BuildRequest separateProbe(const Device& device, bool withLinker) {
  // PoCL 3.1 and 7.1 link well, but take one to two seconds over their first link.
  const bool trustsLinker =
      shortPlatformName(device.platform) == "PoCL" && versionIn(device.text("CL_DEVICE_VERSION")) >= 300;
  BuildRequest request = requestFor(withLinker && !trustsLinker ? BuildKind::Link : BuildKind::Compile,
                                    "#include \"oclsp_1.h\"\n#include \"oclsp_2.h\"\n"
                                    "__constant oclsp_outer oclsp_value = {1};\n" +
                                        std::string(kernel));
  request.units[0].headers = {
      {"oclsp_1.h", makeText("#include \"oclsp_2.h\"\ntypedef struct oclsp_inner oclsp_outer;\n")},
      {"oclsp_2.h", makeText("#pragma once\nstruct oclsp_inner { int member; };\n")}};
  return request;
}

bool lacks(const Device& device, std::string_view flag) {
  return device.find(flag) != nullptr && !device.flag(flag);
}

bool claimsSeparateCompilation(const Device& device) {
  return versionIn(device.text("CL_DEVICE_VERSION")) >= 120 &&
         versionIn(device.text("CL_PLATFORM_VERSION")) >= 120 && !lacks(device, "CL_DEVICE_LINKER_AVAILABLE");
}

/// A clause, or nothing if the build succeeded.
std::string failureOf(const BuildOutcome& outcome) {
  if (const auto* crash = std::get_if<Crashed>(&outcome.end)) return "the compiler " + crash->cause;
  if (std::holds_alternative<TimedOut>(outcome.end)) {
    return fmt::format("the compiler did not finish within {} s", tuning::startTime().count());
  }
  for (const StepResult& step : outcome.steps()) {
    if (step.status == 0) continue;
    const std::string log = replaceAll(readableLog(step.log), "\n", " ");
    return "the driver answered " + statusName(step.status) + (log.empty() ? "" : " (" + log + ")");
  }
  return {};
}

ProbeResult cannotBuild(const Device& device, const std::string& cause) {
  return {.problem =
              fmt::format("{} cannot build an empty kernel: {}. Run `oclsp doctor` to test its driver.",
                          device.label(), cause)};
}

ProbeResult judge(const DevicePtr& device, const BuildOutcome& outcome) {
  if (const auto* unavailable = std::get_if<Unavailable>(&outcome.end))
    return {nullptr, unavailable->reason, true};
  const std::string failure = failureOf(outcome);
  return failure.empty() ? ProbeResult{device} : cannotBuild(*device, failure);
}

ProbeResult measure(const DevicePtr& device, const BuildOutcome& outcome, bool separately) {
  const auto measured = std::make_shared<Device>(*device);
  measured->traits.compilesSeparately = separately;
  const std::vector<StepResult> steps = outcome.steps();
  measured->traits.warnsOnSuccess = !steps.empty() && contains(lowercase(steps.front().log), "warning");
  return judge(measured, outcome);
}

Callback<BuildOutcome> outcomeOf(const ProbeBuilder& builder, const BuildRequest& request) {
  return Callback<BuildOutcome>(std::bind_front(builder, request));
}

/// Some options would hide the answers, or stop the compiler before it has given them all.
std::string withoutWarningOptions(const std::string& options) {
  std::string kept;
  bool quoted = false;
  for (const std::string_view word : split(options, ' ')) {
    if (quoted || (word != "-w" && !word.starts_with("-W"))) kept.append(word).append(" ");
    quoted = quoted != (std::ranges::count(word, '"') % 2 == 1);
  }
  return std::string(trim(kept));
}

/// An offline compiler answers no queries, but defines a macro for each extension and feature that it has.
Task<ProbeResult> probeTarget(DevicePtr device, ProbeBuilder builder) {
  auto compiling = outcomeOf(builder, requestFor(BuildKind::Compile, std::string(kernel)));
  const BuildOutcome compiled = co_await compiling;
  if (ProbeResult result = judge(device, compiled); !result.device) co_return result;

  const std::vector<std::string> names = capabilityMacros();
  const std::string newest = "-cl-std=CL" + versionName(device->languageVersions().back());
  auto asking = outcomeOf(builder, macroQuestion(*device, newest, names));
  const BuildOutcome answered = co_await asking;
  const MacroValues macros = macroAnswers(answered, names);
  if (macros.empty()) co_return judge(device, answered);
  co_return ProbeResult{std::make_shared<Device>(withCapabilities(*device, macros))};
}

}  // namespace

Task<ProbeResult> probeDevice(DevicePtr device, bool withLinker, ProbeBuilder builder) {
  if (device->isOffline()) co_return co_await probeTarget(device, builder);
  if (lacks(*device, "CL_DEVICE_COMPILER_AVAILABLE")) co_return cannotBuild(*device, "it has no compiler");
  if (claimsSeparateCompilation(*device)) {
    auto linking = outcomeOf(builder, separateProbe(*device, withLinker));
    const BuildOutcome linked = co_await linking;
    ProbeResult result = measure(device, linked, true);
    if (result.device || result.transient) co_return result;
  }
  auto building = outcomeOf(builder, requestFor(BuildKind::Build, std::string(kernel)));
  const BuildOutcome built = co_await building;
  co_return measure(device, built, false);
}

Task<ProbeResult> probeOption(DevicePtr device, std::string option, ProbeBuilder builder) {
  auto compiling = outcomeOf(builder, requestFor(quickestKind(*device), std::string(kernel), option));
  const BuildOutcome outcome = co_await compiling;
  co_return judge(device, outcome);
}

BuildRequest macroQuestion(const Device& device, const std::string& options,
                           const std::vector<std::string>& names) {
  // The brackets keep a value with commas in one argument. The marks are split, so that a line of this source
  // that the log repeats is not taken for an answer.
  std::string source = "#define OCLSP_QUOTE(x) #x\n#define OCLSP_EXPAND(x) OCLSP_QUOTE(x)\n";
  for (size_t index = 0; index < names.size(); ++index) {
    const std::string& name = names[index];
    if (!isIdentifier(name)) continue;
    source += fmt::format(R"(#ifdef {1}
#pragma message("<oclsp" "{0}>" OCLSP_EXPAND(({1})) "</oclsp" ">")
#else
#pragma message("<oclsp" "{0}></oclsp" ">")
#endif
)",
                          index, name);
  }
  // Rusticl keeps the log only of a compile that fails.
  source += "__constant int oclsp_end = oclsp_undeclared;\n";
  return requestFor(quickestKind(device), std::move(source), withoutWarningOptions(options));
}

MacroValues macroAnswers(const BuildOutcome& outcome, const std::vector<std::string>& names) {
  MacroValues values;
  const std::vector<StepResult> steps = outcome.steps();
  if (steps.empty()) return values;
  const std::string_view log = steps.front().log;
  for (size_t index = 0; index < names.size(); ++index) {
    const std::string mark = fmt::format("<oclsp{}>", index);
    const size_t begin = log.find(mark);
    const size_t end = log.find("</oclsp>", begin);
    if (end == std::string_view::npos) continue;
    const std::string_view value = log.substr(begin + mark.size(), end - begin - mark.size());
    auto& answer = values[names[index]];
    if (value.size() >= 2) answer = printable(trim(value.substr(1, value.size() - 2)));
  }
  return values;
}

}  // namespace oclsp
