// `oclsp diagnose -- COMMAND`: runs a host program and explains what went wrong.
#include <algorithm>
#include <iterator>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/console.hpp"
#include "base/os/files.hpp"
#include "base/os/system.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/diagnose/unseen_run.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/record/diagnose/fault_report.hpp"
#include "lsp/record/diagnose/oclgrind.hpp"
#include "lsp/record/diagnose/sanitizer_report.hpp"
#include "lsp/record/recording_root.hpp"
#include "lsp/record/watched_run.hpp"

namespace oclsp {
namespace {

struct DiagnoseArguments {
  std::vector<std::string> command;
  bool sanitize = false;
  std::string format = "text";
  std::string output;
};

Diagnostic unexplainedCrash(const WatchedRun& run, bool sanitized) {
  const char* advice =
      run.journal().launches.empty() ? "A debugger shows where"
      : sanitized
          ? "A debugger shows where. If that is in Oclgrind, run it again with OCLGRIND_UNINITIALIZED=0"
          : "On a CPU device, a kernel that goes out of bounds crashes its host. Run it "
            "again with --sanitize to find that";
  return {.kind = DiagnosticKind::Run,
          .message = fmt::format("the host crashed with {}, and no OpenCL call had failed. {}",
                                 run.end().crash, advice),
          .code = "host-crashed"};
}

void addSanitizerFindings(std::vector<Diagnostic>& found, OclgrindLog& log, const Journal& journal,
                          RunSources& sources) {
  for (Diagnostic& diagnostic : found) {
    if (diagnostic.code != "build-failed" && diagnostic.code != "build-options") continue;
    diagnostic.notes.push_back(
        {std::nullopt, "with --sanitize the device is Oclgrind, which has OpenCL 1.2 and few extensions"});
  }
  std::ranges::move(describeFindings(log.finish(), journal, sources), std::back_inserter(found));
  if (log.isIncomplete()) {
    found.push_back(uncheckedRun(
        fmt::format("Oclgrind's findings past the first {} different ones", limits::sanitizerFindings)));
  }
  if (!found.empty() || !journal.launches.empty()) return;
  found.push_back(uncheckedRun(
      journal.layerLoaded ? "the host launched no kernel. It must accept Oclgrind, which is its only device"
                          : "no OpenCL call was seen. The command must use the system's OpenCL loader, and "
                            "keep its environment"));
}

Report reportOn(WatchedRun& run, const DiagnoseArguments& arguments, OclgrindSession* oclgrind,
                RunSources& sources) {
  const Journal& journal = run.readJournal();
  std::vector<Diagnostic> found = describeFaults(faultsToReport(journal, run.end()), sources);
  if (oclgrind != nullptr) {
    addSanitizerFindings(found, oclgrind->finish(), journal, sources);
  } else if (!journal.layerLoaded) {
    found.push_back(explainUnseenRun(arguments.command, run.end().status, sources));
  }
  if (!run.end().crash.empty() && !hasErrors(found))
    found.push_back(unexplainedCrash(run, oclgrind != nullptr));
  if (journal.truncated)
    found.push_back(uncheckedRun(fmt::format("some calls were lost; is {} full?", temporaryFolder().str())));
  if (journal.lostFaults)
    found.push_back(
        uncheckedRun(fmt::format("failures past the first {} different ones", limits::faultsPerProcess)));
  const bool complete = std::ranges::count(found, DiagnosticKind::NotChecked, &Diagnostic::kind) == 0;
  return {.diagnostics = std::move(found), .complete = complete};
}

std::string runSummary(const Report& report, const WatchedRun& run, const OclgrindSession* oclgrind) {
  const int status = run.end().status;
  const auto count = [&](Severity severity) {
    return static_cast<size_t>(std::ranges::count(report.diagnostics, severity, &Diagnostic::severity));
  };
  std::string summary = !report.diagnostics.empty()
                            ? fmt::format("{} and {}", counted(count(Severity::Error), "error"),
                                          counted(count(Severity::Warning), "warning"))
                        : oclgrind != nullptr ? "no problems in the host's OpenCL calls or its kernels"
                                              : "no problems in the host's OpenCL calls";
  if (status != 0) summary += fmt::format("; the command exited with {}", status);
  if (oclgrind == nullptr) return summary;
  const std::string_view untracked = run.journal().untracked;
  const std::string reason = untracked.empty()
                                 ? oclgrind->whyNoUninitialised()
                                 : fmt::format("Oclgrind loses track of them in a host that {}", untracked);
  return reason.empty() ? summary : summary + ". Uninitialised values were not looked for: " + reason;
}

void deliver(const Report& report, const DiagnoseArguments& arguments) {
  if (arguments.output.empty()) {
    print(Stream::Error, renderReport(report, arguments.format, usesColour(Stream::Error)));
  } else {
    writeFile(Path(arguments.output), renderReport(report, arguments.format, false));
  }
}

int diagnose(const DiagnoseArguments& arguments) {
  if (arguments.command.empty())
    throw std::runtime_error("name the program to run: oclsp diagnose -- ./my-app ARGS");
  if (arguments.sanitize && thisSystem != System::Linux)
    throw std::runtime_error("--sanitize works only on Linux. Without it, failed calls are still explained");
  RunSources sources(recordingRootFor(workingDirectory()), arguments.command);
  const auto oclgrind = arguments.sanitize ? std::make_unique<OclgrindSession>(sources) : nullptr;
  // The user should learn before a long run that the file cannot be written, and not find an old report in
  // it.
  if (!arguments.output.empty()) writeFile(Path(arguments.output), "");

  WatchedRun run(arguments.command, oclgrind ? oclgrind->variables() : std::map<std::string, std::string>());
  const int status = run.end().status;
  if (!run.end().startProblem.empty()) {
    complain(fmt::format("cannot run {}: {}", arguments.command.front(), run.end().startProblem));
    return status;
  }
  try {
    const Report report = reportOn(run, arguments, oclgrind.get(), sources);
    deliver(report, arguments);
    if (arguments.format == "text" || !arguments.output.empty())
      complain(runSummary(report, run, oclgrind.get()));
    return status != 0                     ? status
           : hasErrors(report.diagnostics) ? exit_status::sourceErrors
                                           : exit_status::clean;
  } catch (const std::runtime_error& error) {
    complain(error.what());
    return status != 0 ? status : exit_status::couldNotCheck;
  }
}

}  // namespace

CommandAction declareDiagnose(CLI::App& command) {
  const auto arguments = std::make_shared<DiagnoseArguments>();
  addRepeated(command, "command", "COMMAND", arguments->command,
              "The host program and its arguments, after --");
  command.add_flag("--sanitize", arguments->sanitize,
                   "Run the kernels on Oclgrind, to find bad accesses, races and divergent barriers");
  addFormat(command, {"text", "json", "sarif"}, arguments->format, "How to write the report");
  command.add_option("--output", arguments->output, "Write the report here (default: standard error)")
      ->type_name("FILE");
  command.footer(R"(Examples:
  oclsp diagnose -- ./my-app --input test.png
  oclsp diagnose --sanitize -- python3 run.py

Exit status: the command's if that is not 0, else 1 if errors were found.)");
  return [arguments] { return diagnose(*arguments); };
}

}  // namespace oclsp
