#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/core.h>

#include "base/os/console.hpp"
#include "base/os/glob.hpp"
#include "base/strings.hpp"
#include "driver/cache/caching_compiler.hpp"
#include "driver/client/devices.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/progress.hpp"
#include "lsp/cli/report/check_report.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/lint/clang_linter.hpp"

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

CLI::Validator aboveZero() {
  return {[](const std::string& given) {
            return std::strtod(given.c_str(), nullptr) > 0 ? ""
                                                           : "expected a number above 0, not '" + given + "'";
          },
          ""};
}

/// Nothing else asks libclang here, so the lints can have a lane for each job.
std::vector<analysis::Lane> lanesFor(unsigned jobs) {
  std::vector<analysis::Lane> lanes(std::min<size_t>(jobs, analysis::laneCount));
  for (size_t index = 0; index < lanes.size(); ++index) lanes[index] = static_cast<analysis::Lane>(index);
  return lanes;
}

int check(const CheckArguments& arguments) {
  if (arguments.noLink && arguments.resources) {
    complain("--resources needs a link, so it cannot go with --no-link");
    return exit_status::couldNotCheck;
  }
  EventLoop loop;
  Project project(loop);
  project.configuration().setCommandLine(arguments.settings);
  std::vector<Path> paths;
  for (const std::string& path : arguments.paths)
    std::ranges::move(expandArgument(Path(path)), std::back_inserter(paths));
  if (paths.empty()) paths.emplace_back(".");
  const unsigned jobs = arguments.jobs.value_or(defaultJobs());
  const auto compiler = withCache(loop, startWorkers(loop, {.jobs = jobs}));
  const CheckInputs inputs =
      gatherInputs(loop, project, *compiler, paths, jobs, Progress("Read the hosts of"));
  std::ranges::for_each(inputs.errors, complain);
  std::ranges::for_each(inputs.skipped, complain);

  const BatchOptions options{!arguments.noLink, arguments.resources, jobs, Progress("Checked"), inputs.files};
  analysis::ClangClient clang(loop, project, [](const std::string&) {});
  ClangLinter linter(clang, lanesFor(jobs));
  const BatchResult result = checkPrograms(loop, project, *compiler, linter, inputs.programs, options);
  std::ranges::for_each(result.notices, complain);
  if (!linter.failures().empty()) {
    complain(fmt::format("warning: lints did not run on {}: {}", counted(linter.failures().size(), "file"),
                         clang.briefProblem()));
  }
  const Report report = checkReport(inputs, result, arguments.strict);
  printReport(report, arguments.format);
  if (arguments.format == "text" && (!result.devices.empty() || (report.complete && !report.files->empty())))
    print(Stream::Error, checkSummary(report, result.devices));
  return exitStatusOf(report);
}

}  // namespace

CommandAction declareCheck(CLI::App& command) {
  const auto arguments = std::make_shared<CheckArguments>();
  CommandLineSettings& settings = arguments->settings;
  addRepeated(command, "paths", "PATH", arguments->paths,
              "Files or folders to check (default: the current folder)");
  addRepeated(command, "--device", "SEL", settings.devices,
              "auto, all, gpu, cpu, part of a device's name, or a target such as amd@gfx1030; repeatable");
  addBuildFlags(command, settings);
  command.add_flag("--no-link", arguments->noLink,
                   "Only compile: quicker, but misses undefined functions and limits");
  addNoCache(command);
  command.add_flag("--strict", arguments->strict,
                   "Exit with 2 if any kernel was not checked, as under a false #if");
  command.add_flag("--resources", arguments->resources,
                   "Show each kernel's memory, work-group size and registers");
  command
      .add_option("--jobs", arguments->jobs,
                  "Builds to run at once on each device (default: the processors, at most 8)")
      ->type_name("N")
      ->check(aboveZero());
  command
      .add_option("--timeout", settings.timeoutSeconds, "Give up on a build after this long (default: 120)")
      ->type_name("SECONDS")
      ->check(aboveZero());
  addFormat(command, {"text", "json", "sarif"}, arguments->format, "How to print the results");
  command.footer(R"(Examples:
  oclsp check kernels/
  oclsp check -D TILE=16 --options "-cl-std=CL2.0" blur.cl
  oclsp check --device all --resources blur.cl
  oclsp check --device amd@gfx1030 --device intel@dg2 kernels/
  oclsp check --format sarif > oclsp.sarif

Exit status: 0 no errors, 1 errors in the source, 2 could not check.)");
  return [arguments] { return check(*arguments); };
}

}  // namespace oclsp
