#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include "base/console.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/check/batch.hpp"
#include "lsp/check/inputs.hpp"
#include "lsp/cli/command.hpp"

namespace oclsp {
namespace {

struct CheckArguments {
  std::vector<std::string> paths;
  CommandLineSettings settings;
  bool noLink = false;
  bool strict = false;
  bool resources = false;
  std::optional<unsigned> jobs;
  std::string format = "text";
};

/// Says nothing in a short run. A terminal gets one line that is rewritten, and a log gets one now and then.
class Progress {
 public:
  void operator()(size_t done, size_t total) {
    using namespace std::chrono_literals;
    const bool terminal = isTerminal(Stream::Error);
    const auto now = std::chrono::steady_clock::now();
    if (done == total) {
      if (terminal && shown_) print(Stream::Error, "\r\x1B[K");
    } else if (now - last_ > (terminal ? (shown_ ? 100ms : 500ms) : 5s)) {
      print(Stream::Error,
            fmt::format("{}Checked {} of {}{}", terminal ? "\r" : "", done, total, terminal ? "" : "\n"));
      last_ = now;
      shown_ = true;
    }
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

/// Why the files that were not checked make the check incomplete.
std::vector<std::string> failuresAmong(const std::vector<FileReport>& files, const CheckInputs& inputs,
                                       bool strict) {
  std::vector<std::string> failures;
  for (const FileReport& file : files) {
    if (file.state == FileReport::State::Checked || file.awaitsMending) continue;
    const bool whole = file.state == FileReport::State::NotChecked;
    // Naming a file that the settings exclude, as a wildcard does, is harmless while others are checked.
    if (strict || (whole && (inputs.named.contains(file.path) || inputs.programs.empty()))) {
      failures.push_back(fmt::format("'{}' was {}: {}", displayPath(file.path, workingDirectory()),
                                     whole ? "not checked" : "only partly checked", file.reason));
    }
  }
  return failures;
}

std::string summaryOf(const BatchResult& result, size_t programs) {
  const auto count = [&](Severity severity) {
    return std::ranges::count(result.report.diagnostics, severity, &Diagnostic::severity);
  };
  std::vector<std::string> labels;
  std::ranges::transform(result.devices, std::back_inserter(labels), &Device::label);
  std::string findings =
      count(Severity::Error) > 0 ? counted(count(Severity::Error), "error") : "no problems";
  if (count(Severity::Warning) > 0) {
    findings =
        (count(Severity::Error) > 0 ? findings + " and " : "") + counted(count(Severity::Warning), "warning");
  }
  if (!result.report.complete) findings = "not everything could be checked";
  size_t unchecked = 0;
  for (const FileReport& file : *result.report.files) unchecked += file.uncheckedKernels;
  if (unchecked > 0) findings += "; " + counted(unchecked, "kernel") + " not checked";
  return printable(
      fmt::format("{} on {}: {}.\n", counted(programs, "program"), join(labels, ", "), findings));
}

int check(const CheckArguments& arguments) {
  if (arguments.noLink && arguments.resources) {
    complain("--resources needs a link, so it cannot go with --no-link");
    return exit_status::couldNotCheck;
  }
  EventLoop loop;
  Project project(loop);
  project.configuration().setCommandLine(arguments.settings);
  const CheckInputs inputs =
      gatherInputs(loop, project, arguments.paths.empty() ? std::vector<std::string>{"."} : arguments.paths);
  std::ranges::for_each(inputs.errors, complain);
  std::ranges::for_each(inputs.skipped, complain);

  BatchResult result = checkPrograms(loop, project, inputs.programs,
                                     {!arguments.noLink, arguments.resources,
                                      arguments.jobs.value_or(defaultJobs()), Progress(), inputs.files});
  std::ranges::for_each(result.notices, complain);
  Report& report = result.report;
  // An option from the command line is no fault of the file that happened to be built with it.
  for (Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.kind == DiagnosticKind::Settings && !diagnostic.placed)
      diagnostic.location = {"", makeText(""), {}};
  }
  report.diagnostics.insert(report.diagnostics.begin(), inputs.problems.begin(), inputs.problems.end());
  report.programs = inputs.programs;
  std::vector<FileReport>& files = *report.files;
  // A file that is left out may still have been compiled, as a part of another.
  files.insert(files.end(), inputs.leftOut.begin(), inputs.leftOut.end());
  std::ranges::stable_sort(files, {}, &FileReport::path);
  files.erase(std::ranges::unique(files, {}, &FileReport::path).begin(), files.end());
  report.failures = failuresAmong(files, inputs, arguments.strict);
  report.failures.insert(report.failures.end(), inputs.errors.begin(), inputs.errors.end());
  report.complete = report.complete && report.failures.empty() && !hasErrors(inputs.problems);
  if (!report.complete)
    report.failures.insert(report.failures.end(), result.notices.begin(), result.notices.end());

  const ReportFormat format = reportFormatNamed(arguments.format);
  print(Stream::Output, renderReport(report, format, usesColour(Stream::Output)));
  if (format == ReportFormat::Text && !result.devices.empty())
    print(Stream::Error, summaryOf(result, inputs.programs.size()));
  if (!report.complete) return exit_status::couldNotCheck;
  return hasErrors(report.diagnostics) ? exit_status::sourceErrors : exit_status::clean;
}

std::function<int()> declareCheck(Arguments& command) {
  const auto arguments = std::make_shared<CheckArguments>();
  CommandLineSettings& settings = arguments->settings;
  command.repeated("paths", "PATH", arguments->paths,
                   "Files or folders to check (default: the current folder)");
  command.repeated("--device", "SEL", settings.devices,
                   "auto, all, gpu, cpu, or part of a platform's or device's name; repeatable");
  command.repeated("-I", "DIR", settings.includeDirs, "Look for includes in this folder too");
  command.repeated("-D", "NAME[=VALUE]", settings.defines, "Define a macro");
  command.optional("--options", "TEXT", settings.options, "Build options, as the host passes them");
  command.flag("--no-link", arguments->noLink,
               "Only compile: quicker, but misses undefined functions and limits");
  command.flag("--strict", arguments->strict,
               "Exit with 2 if any kernel was not checked, as under a false #if");
  command.flag("--resources", arguments->resources,
               "Show each kernel's memory, work-group size and registers");
  command.positive("--jobs", "N", arguments->jobs,
                   "Builds to run at once on each device (default: the processors, at most 8)");
  command.positive("--timeout", "SECONDS", settings.timeoutSeconds,
                   "Give up on a build after this long (default: 120)");
  command.choice("--format", {"text", "json", "sarif"}, arguments->format, "How to print the results");
  command.examples(R"(Examples:
  oclsp check kernels/
  oclsp check -D TILE=16 --options "-cl-std=CL2.0" blur.cl
  oclsp check --device all --resources blur.cl
  oclsp check --format sarif > oclsp.sarif

Exit status: 0 no errors, 1 errors in the source, 2 could not check.)");
  return [arguments] { return check(*arguments); };
}

const Registered<Command> checkCommand({"check",
                                        "Build files or folders on a device, and report the problems",
                                        declareCheck});

}  // namespace
}  // namespace oclsp
