#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "base/console.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/check/inputs.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/report/report.hpp"

namespace oclsp {
namespace {

struct ExplainArguments {
  std::string log;
  std::string source;
  CommandLineSettings settings;
  std::string format = "text";
};

std::runtime_error unreadable(std::string_view path, std::string_view problem) {
  return std::runtime_error(fmt::format("cannot read '{}': {}", path, problem));
}

/// Unlike a source, a log may well come through a pipe.
std::string loadLog(const std::string& path) {
  const std::unique_ptr<std::FILE, void (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), [](std::FILE* file) { std::fclose(file); });
  std::FILE* const file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw unreadable(path, lowercase(std::strerror(errno)));
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (std::feof(file) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
    if (std::ferror(file) != 0) throw unreadable(path, lowercase(std::strerror(errno)));
    if (bytes.size() > limits::logBytes)
      throw unreadable(path, "it is larger than the limit of " + readableBytes(limits::logBytes));
  }
  // PowerShell redirects output as UTF-16. Other logs stay as they are, for one bad byte is no encoding.
  const bool hasMark =
      bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || bytes.starts_with("\uFEFF");
  return hasMark ? decodeFile(std::move(bytes)) : bytes;
}

/// The file is what the host built, even where another file includes it.
Unit unitOf(Configuration& configuration, const std::string& path) {
  for (const ProgramPtr& program : configuration.programsOf(path)) {
    const auto unit = std::ranges::find(program->units, path, &Unit::path);
    if (unit != program->units.end()) return *unit;
  }
  return configuration.programAlone(path)->units.front();
}

int explain(const ExplainArguments& arguments) {
  EventLoop loop;
  Project project(loop);
  project.configuration().setCommandLine(arguments.settings);
  const std::string path = canonicalPath(arguments.source);
  if (stampOf(path).kind == FileKind::Folder) throw unreadable(arguments.source, "it is a folder");
  if (const SourceProvider::Loaded loaded = project.load(path); !loaded.file)
    throw unreadable(arguments.source, loaded.problem.empty() ? "no such file" : loaded.problem);
  const std::string log = loadLog(arguments.log);

  Report report;
  report.diagnostics = project.configuration().problemsFor(path);
  report.complete = !hasErrors(report.diagnostics);
  if (report.complete) {
    indexAround(loop, project, {path});
    const AssemblyPtr unit = project.assemble(unitOf(project.configuration(), path));
    if (!unit->problem.empty()) throw std::runtime_error(unit->problem);
    report.diagnostics = diagnoseHostLog(log, unit);
    // Merging applies the limit, but gives up the order of the log.
    if (report.diagnostics.size() > limits::diagnosticsPerFile) {
      report.diagnostics =
          mergeDiagnostics(std::move(report.diagnostics), [](const std::string&) { return Coverage(); });
    }
  }
  print(Stream::Output,
        renderReport(report, reportFormatNamed(arguments.format), usesColour(Stream::Output)));
  if (!report.complete) return exit_status::couldNotCheck;
  return hasErrors(report.diagnostics) ? exit_status::sourceErrors : exit_status::clean;
}

std::function<int()> declareExplain(Arguments& command) {
  const auto arguments = std::make_shared<ExplainArguments>();
  command.required("log", "LOG", arguments->log, "The build log, or - for standard input");
  command.required("--source", "FILE", arguments->source, "The file that was built");
  command.repeated("-I", "DIR", arguments->settings.includeDirs, "Look for includes in this folder too");
  command.repeated("-D", "NAME[=VALUE]", arguments->settings.defines,
                   "Define a macro that an #include depends on");
  command.choice("--format", {"text", "json", "sarif"}, arguments->format, "How to print the results");
  command.examples(R"(Examples:
  oclsp explain build.log --source blur.cl
  ./my-app 2>&1 | oclsp explain - --source blur.cl

Exit status: 0 the log has no errors, 1 it has errors, 2 the log, the source or the settings cannot be read.)");
  return [arguments] { return explain(*arguments); };
}

const Registered<Command> explainCommand({"explain", "Turn a build log from any driver into diagnostics",
                                          declareExplain});

}  // namespace
}  // namespace oclsp
