#include "lsp/cli/doctor/doctor.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/os/installation.hpp"
#include "base/os/run_tool.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "base/task.hpp"
#include "driver/client/devices.hpp"
#include "driver/client/selectors.hpp"
#include "driver/log/status.hpp"
#include "lsp/analysis/clang_client.hpp"
#include "lsp/analysis/libclang_search.hpp"
#include "lsp/check/builder.hpp"
#include "lsp/cli/doctor/driver_findings.hpp"
#include "lsp/cli/doctor/tool_findings.hpp"
#include "lsp/ide/devices/machines.hpp"
#include "lsp/workspace/settings/configuration.hpp"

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
  if (!std::holds_alternative<Finished>(outcome.end))
    return fmt::format("the driver gave no answer in {} s", patience.count());
  for (const StepResult& result : outcome.steps()) {
    if (result.status != 0)
      return fmt::format("the driver answered {}\n{}", statusName(result.status), readableLog(result.log));
  }
  return {};
}

std::string placeOf(const Location& location) {
  if (!location.text || location.source.empty()) return {};
  const auto [line, column] = location.text->positionOf(location.span.begin, ColumnUnit::CodePoint);
  return fmt::format("{}:{}:{}: ", location.source.displayFrom(workingDirectory()), line + 1, column + 1);
}

class Doctor {
 public:
  DoctorReport run(const Path& path) && {
    const std::vector<Machine> machines = listMachines(loop_, *compiler_, configuration_);
    for (const Machine& machine : machines) {
      for (DoctorFinding& finding : examineDrivers(machine)) note(std::move(finding));
    }
    examineHosts(machines.front().listing);
    const std::vector<DevicePtr> working = examineCompilers(devicesOf(machines));
    report_.workingDevices = working.size();
    for (const Machine& compiler : listOfflineCompilers(loop_, *compiler_, configuration_))
      examineOfflineCompiler(compiler);
    if (examineSettings(path)) examineSelection(path, working);
    examineLibclang(path);
    examineHostParser();
    for (DoctorFinding& finding : examineTools()) note(std::move(finding));
    return std::move(report_);
  }

 private:
  void note(DoctorFinding finding) { report_.findings.push_back(std::move(finding)); }

  /// A worker links no libstdc++, so it can load drivers that the user's own programs cannot.
  void examineHosts(const DeviceListing& listing) {
    if (listing.devices.empty() || thisSystem != System::Linux) return;
    const std::shared_ptr<Compiler> inHost = startWorkers(loop_, {.likeHostProgram = true});
    inHost->configure({.confine = configuration_.confines()});
    const auto seen = waitFor<DeviceListing>(loop_, [&](auto done) { inHost->list("", done); });
    for (DoctorFinding& finding : findDriversHiddenFromHosts(listing, seen)) note(std::move(finding));
  }

  /// Returns the devices that can be used.
  std::vector<DevicePtr> examineCompilers(const std::vector<DevicePtr>& devices) {
    constexpr const char* fallback =
        "Nothing to do: oclsp joins the headers into one source for this device.";
    std::vector<DevicePtr> working = tryOn(
        devices, trialBuild(BuildKind::Build, trialKernel),
        {DoctorStep::EmptyKernel, Health::Obstacle, "",
         "The driver cannot build anything. Install it again or update it, and check that its cache and "
         "the temporary folder can be written to."});
    tryOn(working,
          trialBuild(BuildKind::Compile, "#include \"oclsp_1.h\"\nkernel void typed(global real *v) {}\n",
                     {{"oclsp_1.h", makeText("typedef float real;\n")}}),
          {DoctorStep::EmbeddedHeaders, Health::Warning, "", fallback});
    tryOn(working, trialBuild(BuildKind::Link, trialKernel),
          {DoctorStep::Link, Health::Warning, "", fallback});
    return working;
  }

  /// Builds on all devices at once. Returns why each failed, or an empty string.
  std::vector<std::string> failuresOn(const std::vector<DevicePtr>& devices, const BuildRequest& request) {
    std::vector<std::string> failures(devices.size());
    std::vector<Ticket> tickets(devices.size());
    size_t running = devices.size();
    for (size_t index = 0; index < devices.size(); ++index) {
      tickets[index] = compiler_->build(devices[index], request, Urgency::Background,
                                        [&, index](const BuildOutcome& outcome) {
                                          failures[index] = failureOf(outcome);
                                          if (--running == 0) loop_.stop();
                                        });
    }
    if (running > 0) loop_.run();
    return failures;
  }

  /// Returns the devices on which the build succeeds. `onFailure` is the finding for the others, without its
  /// text.
  std::vector<DevicePtr> tryOn(const std::vector<DevicePtr>& devices, const BuildRequest& request,
                               const DoctorFinding& onFailure) {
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

  /// One target is tried, since each would take a worker.
  void examineOfflineCompiler(const Machine& compiler) {
    const DeviceListing& listing = compiler.listing;
    // The step "loader" tells of a machine that cannot be asked.
    if (!listing.problem.empty()) return;
    if (listing.devices.empty()) {
      const bool isAbsent = !listing.drivers.empty() && listing.drivers.front().problem == notInstalled;
      return note(
          {DoctorStep::OfflineTargets, isAbsent ? Health::Absent : Health::Warning, whyNoTargets(compiler)});
    }
    const DevicePtr& target = listing.devices[listing.devices.size() / 2];
    const std::string failure = failuresOn({target}, trialBuild(BuildKind::Link, trialKernel)).front();
    if (!failure.empty()) {
      return note({DoctorStep::OfflineTargets, Health::Warning,
                   fmt::format("{}: {}", target->label(), trim(failure)),
                   offlineCompilerAdvice(*compiler.offline)});
    }
    note({DoctorStep::OfflineTargets, Health::Good,
          fmt::format("{}{} from {}: {}", compiler.remote.empty() ? "" : compiler.remote + ": ",
                      target->text("CL_DRIVER_VERSION"), listing.drivers.front().library,
                      counted(listing.devices.size(), "target"))});
  }

  /// Returns whether the settings can be used.
  bool examineSettings(const Path& path) {
    bool usable = true;
    for (const Diagnostic& problem : configuration_.problemsFor(path)) {
      const bool error = problem.severity == Severity::Error;
      usable = usable && !error;
      note({DoctorStep::Settings, error ? Health::Failure : Health::Warning,
            placeOf(problem.location) + problem.message});
    }
    std::vector<std::string> files;
    for (const Path& file : configuration_.filesFor(path)) files.push_back(file.str());
    if (usable) {
      note({DoctorStep::Settings, Health::Good,
            files.empty() ? "no settings file applies here, and none is needed" : join(files, ", ")});
    }
    return usable;
  }

  void examineSelection(const Path& path, const std::vector<DevicePtr>& working) {
    const ProgramPtr program = configuration_.programAlone(isFolder(path) ? path / "any.cl" : path);
    const auto namesTarget = [this](const std::string& selector) {
      return parseSelector(selector, configuration_.remotes()).origin().offline.has_value();
    };
    if (working.empty() && std::ranges::none_of(program->devices.selectors, namesTarget)) return;
    const auto selection =
        waitFor<DeviceSelection>(loop_, [&](auto done) { compiler_->select(program->devices, done); });
    for (const std::string& warning : selection.warnings)
      note({DoctorStep::Settings, Health::Warning, warning});
    if (!selection.error.empty()) note({DoctorStep::Settings, Health::Failure, selection.error});
    for (const DevicePtr& device : selection.devices) {
      const auto isIt = [&device](const DevicePtr& other) { return other->address == device->address; };
      // A target has built a kernel on being selected.
      if (device->isOffline()) ++report_.workingDevices;
      if (device->isOffline() || std::ranges::any_of(working, isIt)) {
        note({DoctorStep::Settings, Health::Good, "kernels are checked on " + device->label()});
        examineOptions(device, joinOptions(program->units.front().options));
      } else {
        note({DoctorStep::Settings, Health::Failure, device->label() + " is selected, but does not work",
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
    note({DoctorStep::Settings, Health::Failure,
          fmt::format("{} refuses the options \"{}\": {}", device->label(), options, trim(failure)),
          "Change \"options\" or \"devices\" in the settings."});
  }

  void examineLibclang(const Path& path) {
    const Path named = configuration_.libraries().libclang;
    DoctorFinding finding{DoctorStep::Libclang, Health::Warning, "",
                          "Diagnostics work without it. Install a package of oclsp, or install libclang's "
                          "headers and build again.",
                          "lints, navigation and completion do not"};
    const ProcessEnd end =
        examineHelper(analysis::clangHelperCommand(named, {isFolder(path) ? path : path.parent()}), finding);
    if (end.exitedWith(analysis::noLibclangStatus)) {
      finding.text = end.lastErrorOutput.substr(0, end.lastErrorOutput.find_first_of("\r\n"));
      finding.advice = analysis::libclangAdvice(named) + ".";
      if (!named.empty()) finding.health = Health::Failure;
    }
    note(std::move(finding));
  }

  void examineHostParser() {
    DoctorFinding finding{DoctorStep::HostCode, Health::Warning, "",
                          "Kernel files work without it. Install a package of oclsp, or run "
                          "tools/fetch-grammars and build again.",
                          "kernels in host code are not checked"};
    examineHelper({helperProgram("oclsp-host").str()}, finding);
    note(std::move(finding));
  }

  /// Has a helper test itself. `finding` is the one for a failure: it gets its text, or becomes a good one.
  static ProcessEnd examineHelper(std::vector<std::string> command, DoctorFinding& finding) {
    const std::string name(fileNameOf(command.front()));
    command.emplace_back("--version");
    const ToolRun run = runTool(command, "", patience);
    if (run.timedOut) {
      finding.text = name + " does not answer";
    } else if (run.end.exitedWith(0)) {
      finding = {finding.step, Health::Good, run.output};
    } else {
      finding.text =
          std::string(trim(fmt::format("{} {}\n{}", name, run.end.describe(), run.end.lastErrorOutput)));
    }
    return run.end;
  }

  EventLoop loop_;
  std::shared_ptr<Compiler> compiler_ = startWorkers(loop_, {});
  Configuration configuration_;
  DoctorReport report_;
};

}  // namespace

DoctorReport examineInstallation(const Path& path) {
  return Doctor().run(path);
}

}  // namespace oclsp
