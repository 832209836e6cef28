#include <algorithm>
#include <iterator>
#include <memory>
#include <stdexcept>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "driver/log/host_statuses.hpp"
#include "driver/log/status.hpp"
#include "lsp/check/batch/inputs.hpp"
#include "lsp/check/verdict.hpp"
#include "lsp/cli/command.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/diagnostics/host_failures.hpp"
#include "lsp/diagnostics/merge.hpp"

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
  FileContent content =
      path == "-" ? readStandardInput(limits::logBytes) : readStream(Path(path), limits::logBytes);
  if (!content.bytes) throw unreadable(path, content.problem);
  // PowerShell redirects output as UTF-16. A log with no mark stays as it is, since drivers write NUL bytes.
  if (byteOrderMarkOf(*content.bytes) == ByteOrderMark::None) return std::move(*content.bytes);
  DecodedText decoded = decodeText(*content.bytes);
  if (!decoded.text) throw unreadable(path, decoded.problem);
  return std::move(*decoded.text);
}

/// How well the places agree with what the log quotes of the source.
size_t agreement(const std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit, std::string_view log) {
  size_t score = 0;
  for (const Diagnostic& diagnostic : diagnostics) {
    const SourceFile* file = diagnostic.placed ? unit.fileAt(diagnostic.location.source) : nullptr;
    if (file == nullptr) continue;
    const std::string_view line =
        trim(file->code(file->codeText()->lineAround(file->codeOffset(diagnostic.location.span.begin))));
    const bool isQuoted = contains(diagnostic.message, fmt::format("'{}'", diagnostic.location.spelling()));
    score += 1 + (isQuoted ? 2 : 0) + (line.size() > 1 && contains(log, line) ? 2 : 0);
  }
  return score;
}

/// In host code, the log is taken to be about the string that it fits best.
std::vector<Diagnostic> placeLog(Project& project, const Path& path, std::string_view log) {
  // A kernel file is what the host built, even where another file includes it.
  const std::vector<ProgramPtr> programs =
      project.hosts().hasStrings(path) ? project.programsFor(path) : std::vector<ProgramPtr>();
  std::optional<std::pair<size_t, std::vector<Diagnostic>>> best;
  for (const ProgramPtr& program : programs.empty() || !programs.front()->units.front().source.isRegion()
                                       ? std::vector{project.configuration().programsOrAlone(path).front()}
                                       : programs) {
    const PreparedUnitPtr unit = project.prepare(program->unitFor(path));
    if (!unit->problem.empty()) throw std::runtime_error(unit->problem);
    std::vector<Diagnostic> placed = diagnoseHostLog(log, unit);
    if (const size_t score = agreement(placed, *unit, log); !best || score > best->first)
      best = {score, std::move(placed)};
  }
  return std::move(best->second);
}

/// What the output says beside the compiler's messages takes the place of the error that only quotes it.
void addHostFailures(std::vector<Diagnostic>& diagnostics, std::string_view log) {
  HostFailures failures = hostFailuresIn(log);
  if (failures.replaceQuote) {
    std::erase_if(diagnostics, isError);
  } else if (const auto quote = std::ranges::find_if(diagnostics, isError); quote != diagnostics.end()) {
    for (const Diagnostic& failure : failures.diagnostics)
      quote->notes.push_back({std::nullopt, failure.message});
    return;
  }
  std::ranges::move(failures.diagnostics, std::back_inserter(diagnostics));
}

int explainStatus(const std::string& word, const std::string& format) {
  const StatusEntry* status = statusSpelled(word);
  if (status == nullptr)
    throw std::runtime_error(fmt::format("'{}' is neither a file nor a status of OpenCL", word));
  printReport({{{.kind = DiagnosticKind::Run,
                 .severity = Severity::Information,
                 .message = statusLabel(status->number) + ": " + statusExplanation(status->number),
                 .code = "status"}}},
              format);
  return exit_status::clean;
}

int explainWithoutSource(const ExplainArguments& arguments) {
  const std::string log = loadLog(arguments.log);
  Report report{hostFailuresIn(log).diagnostics};
  if (report.diagnostics.empty())
    throw std::runtime_error(
        "give the file that was built with --source FILE, so that the log can be placed in it");
  printReport(report, arguments.format);
  return exitStatusOf(report);
}

int explain(const ExplainArguments& arguments) {
  const std::string_view word = arguments.log;
  const bool looksLikeStatus = statusSpelled(word) != nullptr || word.starts_with("CL_") ||
                               (word.size() > 1 && word.find_first_not_of("-0123456789") == npos);
  if (looksLikeStatus && !exists(Path(word))) return explainStatus(arguments.log, arguments.format);
  if (arguments.source.empty()) return explainWithoutSource(arguments);
  EventLoop loop;
  Project project(loop);
  project.configuration().setCommandLine(arguments.settings);
  const Path path = Path(arguments.source).canonical();
  if (isFolder(path)) throw unreadable(arguments.source, "it is a folder");
  if (const SourceProvider::Loaded loaded = project.load(path); !loaded.file)
    throw unreadable(arguments.source, loaded.problem.empty() ? "no such file" : loaded.problem);
  const std::string log = loadLog(arguments.log);

  Report report;
  report.diagnostics = project.configuration().problemsFor(path);
  report.complete = !hasErrors(report.diagnostics);
  if (report.complete) {
    indexAround(loop, project, {path});
    waitFor<HostFilePtr>(loop, [&](auto done) { project.hosts().whenRead(path, done); });
    report.diagnostics = placeLog(project, path, log);
    addHostFailures(report.diagnostics, log);
    // Merging applies the limit, but gives up the order of the log.
    if (report.diagnostics.size() > limits::diagnosticsPerFile) {
      report.diagnostics =
          mergeDiagnostics(std::move(report.diagnostics), [](const SourceId&) { return Coverage(); });
    }
  }
  printReport(report, arguments.format);
  return exitStatusOf(report);
}

}  // namespace

CommandAction declareExplain(CLI::App& command) {
  const auto arguments = std::make_shared<ExplainArguments>();
  command
      .add_option("log", arguments->log, "The build log, - for standard input, or a status by number or name")
      ->type_name("LOG")
      ->required();
  command.add_option("--source", arguments->source, "The file that was built")->type_name("FILE");
  addRepeated(command, "-I", "DIR", arguments->settings.includeDirs, "Look for includes in this folder too");
  addRepeated(command, "-D", "NAME[=VALUE]", arguments->settings.defines,
              "Define a macro that an #include depends on");
  addFormat(command, {"text", "json", "sarif"}, arguments->format, "How to print the results");
  command.footer(R"(Examples:
  oclsp explain build.log --source blur.cl
  ./my-app 2>&1 | oclsp explain - --source blur.cl
  oclsp explain -54

Exit status: 0 the log has no errors, 1 it has errors, 2 the log, the source or the settings cannot be read.)");
  return [arguments] { return explain(*arguments); };
}

}  // namespace oclsp
