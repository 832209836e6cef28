#include "lsp/insight/doctor.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/core.h>

#include "base/child_process.hpp"
#include "base/files.hpp"
#include "base/installation.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/builder.hpp"
#include "lsp/insight/driver_findings.hpp"
#include "lsp/insight/machines.hpp"
#include "lsp/settings/configuration.hpp"

namespace oclsp {
namespace {

constexpr std::chrono::seconds patience{60};
constexpr const char* trialKernel = "kernel void empty(void) {}\n";

BuildRequest trialBuild(BuildKind kind, const char* source, std::vector<EmbeddedHeader> headers = {}) {
  return {.kind = kind, .units = {{makeText(source), std::move(headers)}}, .timeout = patience};
}

/// Empty if the build succeeded.
std::string failureOf(const BuildOutcome& outcome) {
  if (const auto* unavailable = std::get_if<Unavailable>(&outcome.end)) return unavailable->reason;
  if (const auto* crashed = std::get_if<Crashed>(&outcome.end)) {
    return fmt::format("the driver {}\n{}", crashed->cause, crashed->lastOutput);
  }
  const auto* finished = std::get_if<Finished>(&outcome.end);
  if (finished == nullptr) return fmt::format("the driver gave no answer in {} s", patience.count());
  std::vector<StepResult> results = outcome.compiles;
  if (finished->link) results.push_back(*finished->link);
  for (const StepResult& result : results) {
    if (result.status != 0)
      return fmt::format("the driver answered {}\n{}", statusName(result.status), readableLog(result.log));
  }
  return {};
}

std::string placeOf(const Location& location) {
  if (!location.text || location.path.empty()) return {};
  const auto [line, column] = location.text->positionOf(location.span.begin, ColumnUnit::CodePoint);
  return fmt::format("{}:{}:{}: ", displayPath(location.path, workingDirectory()), line + 1, column + 1);
}

class Doctor {
 public:
  Diagnosis run(const std::string& path) && {
    const std::vector<Machine> machines = listMachines(loop_, devices_, configuration_);
    for (const Machine& machine : machines) {
      for (Finding& finding : examineDrivers(machine)) note(std::move(finding));
    }
    examineHosts(machines.front().listing);
    const std::vector<DevicePtr> working = examineCompilers(devicesOf(machines));
    diagnosis_.workingDevices = working.size();
    if (examineSettings(path) && !working.empty()) examineSelection(path, working);
    examineLibclang();
    return std::move(diagnosis_);
  }

 private:
  void note(Finding finding) { diagnosis_.findings.push_back(std::move(finding)); }

  /// A worker links no libstdc++, so it can load drivers that the user's own programs cannot.
  void examineHosts(const DeviceListing& listing) {
    if (listing.devices.empty()) return;
    Devices inHost(loop_, {.likeHostProgram = true});
    inHost.setConfinement(configuration_.confines());
    inHost.list("", [&](const DeviceListing& seen) {
      for (Finding& finding : findDriversHiddenFromHosts(listing, seen)) note(std::move(finding));
      loop_.stop();
    });
    loop_.run();
  }

  /// Returns the devices that can be used.
  std::vector<DevicePtr> examineCompilers(const std::vector<DevicePtr>& devices) {
    constexpr const char* fallback =
        "Nothing to do: oclsp joins the headers into one source for this device.";
    std::vector<DevicePtr> working = tryOn(
        devices, trialBuild(BuildKind::Build, trialKernel),
        {Step::EmptyKernel, Health::Obstacle, "",
         "The driver cannot build anything. Install it again or update it, and check that its cache and "
         "the temporary folder can be written to."});
    tryOn(working,
          trialBuild(BuildKind::Compile, "#include \"oclsp_1.h\"\nkernel void typed(global real *v) {}\n",
                     {{"oclsp_1.h", makeText("typedef float real;\n")}}),
          {Step::EmbeddedHeaders, Health::Warning, "", fallback});
    tryOn(working, trialBuild(BuildKind::Link, trialKernel), {Step::Link, Health::Warning, "", fallback});
    return working;
  }

  /// Builds on all at once.
  std::vector<std::string> failuresOn(const std::vector<DevicePtr>& devices, const BuildRequest& request) {
    std::vector<std::string> failures(devices.size());
    std::vector<Ticket> tickets(devices.size());
    size_t running = devices.size();
    for (size_t index = 0; index < devices.size(); ++index) {
      tickets[index] = devices_.build(devices[index], request, Urgency::Background,
                                      [&, index](const BuildOutcome& outcome) {
                                        failures[index] = failureOf(outcome);
                                        if (--running == 0) loop_.stop();
                                      });
    }
    if (running > 0) loop_.run();
    return failures;
  }

  /// Returns the devices on which the build succeeds. `onFailure` lacks only its text.
  std::vector<DevicePtr> tryOn(const std::vector<DevicePtr>& devices, const BuildRequest& request,
                               const Finding& onFailure) {
    const std::vector<std::string> failures = failuresOn(devices, request);
    std::vector<DevicePtr> passed;
    for (size_t index = 0; index < devices.size(); ++index) {
      const std::string label = devices[index]->label();
      if (failures[index].empty()) {
        passed.push_back(devices[index]);
        note({onFailure.step, Health::Good, label});
      } else {
        note({onFailure.step, onFailure.health, fmt::format("{}: {}", label, trim(failures[index])),
              onFailure.advice});
      }
    }
    return passed;
  }

  /// Returns whether they can be used.
  bool examineSettings(const std::string& path) {
    bool usable = true;
    for (const Diagnostic& problem : configuration_.problemsFor(path)) {
      const bool error = problem.severity == Severity::Error;
      usable = usable && !error;
      note({Step::Settings, error ? Health::Failure : Health::Warning,
            placeOf(problem.location) + problem.message});
    }
    const std::vector<std::string> files = configuration_.filesFor(path);
    if (usable) {
      note({Step::Settings, Health::Good,
            files.empty() ? "no settings file applies here, and none is needed" : join(files, ", ")});
    }
    return usable;
  }

  void examineSelection(const std::string& path, const std::vector<DevicePtr>& working) {
    const std::string file = stampOf(path).kind == FileKind::Folder ? joinPath(path, "any.cl") : path;
    const ProgramPtr program = configuration_.programAlone(file);
    DeviceSelection selection;
    devices_.select(program->devices, [&](const DeviceSelection& made) {
      selection = made;
      loop_.stop();
    });
    loop_.run();

    for (const std::string& warning : selection.warnings) note({Step::Settings, Health::Warning, warning});
    if (!selection.error.empty()) note({Step::Settings, Health::Failure, selection.error});
    for (const DevicePtr& device : selection.devices) {
      const auto isIt = [&device](const DevicePtr& other) { return other->address == device->address; };
      if (std::ranges::any_of(working, isIt)) {
        note({Step::Settings, Health::Good, "kernels are checked on " + device->label()});
        examineOptions(device, joinOptions(program->units.front().options));
      } else {
        note({Step::Settings, Health::Failure, device->label() + " is selected, but does not work",
              "Mend its driver, or change \"devices\" in the settings."});
      }
    }
  }

  void examineOptions(const DevicePtr& device, const std::string& options) {
    if (options.empty()) return;
    BuildRequest request = trialBuild(BuildKind::Build, trialKernel);
    request.units.front().options = options;
    const std::string failure = failuresOn({device}, request).front();
    if (failure.empty()) return;
    note({Step::Settings, Health::Failure,
          fmt::format("{} refuses the options \"{}\": {}", device->label(), options, trim(failure)),
          "Change \"options\" or \"devices\" in the settings."});
  }

  void examineLibclang() {
    std::string version;
    Finding finding{
        Step::Libclang, Health::Warning, "oclsp-clang does not answer",
        "Diagnostics work without it. For navigation and completion, install libclang 14 or later.",
        "navigation and completion do not"};
    const auto ended = [&](const ProcessEnd& end) {
      if (end.kind == ProcessEnd::Kind::Exited && end.code == 0) {
        finding = {Step::Libclang, Health::Good, version};
      } else {
        finding.text = fmt::format("oclsp-clang {}\n{}", end.describe(), end.lastErrorOutput);
        finding.text = std::string(trim(finding.text));
      }
      loop_.stop();
    };
    const ChildProcess helper(loop_, {helperProgram("oclsp-clang"), "--version"},
                              {[&version](std::string_view output) { version += output; }, ended});
    Timer deadline(loop_);
    deadline.start(patience, [this] { loop_.stop(); });
    loop_.run();
    note(std::move(finding));
  }

  EventLoop loop_;
  Devices devices_{loop_, {}};
  Configuration configuration_;
  Diagnosis diagnosis_;
};

}  // namespace

Diagnosis diagnose(const std::string& path) {
  return Doctor().run(path);
}

}  // namespace oclsp
