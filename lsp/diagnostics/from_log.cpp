#include "lsp/diagnostics/from_log.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "driver/log/host_output.hpp"
#include "driver/log/status.hpp"
#include "driver/log/symbol_names.hpp"
#include "lsp/diagnostics/host_locator.hpp"
#include "lsp/diagnostics/log_files.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/diagnostics/source_warnings.hpp"
#include "lsp/diagnostics/symbol_sites.hpp"
#include "lsp/diagnostics/user_names.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {
namespace {

constexpr size_t candidatesShown = 4;
constexpr size_t macroUseBytes = size_t{16} << 10U;

/// Whether `inner` lies between the parentheses that follow the macro's name at `use`.
bool isArgumentOf(const Location& use, const Location& inner) {
  if (use.source != inner.source || inner.span.begin < use.span.end ||
      inner.span.begin - use.span.end > macroUseBytes) {
    return false;
  }
  const TokenBuffer between(use.text->slice({use.span.end, inner.span.begin}));
  return between.after(0).is("(") && !between.after(0).partner();
}

/// For a note that has no place in the user's files.
bool addsNothing(const LogNote& note) {
  if (note.message == "candidate function") return note.position.echo.empty();
  const bool tracesMacro =
      note.message.starts_with("expanded from") || note.message.starts_with("instantiated from");
  return note.isSpelling || note.message.ends_with("declared here") ||
         (tracesMacro &&
          (namesOtherFile(note.position.file) || note.position.file.ends_with("<scratch space>")));
}

/// Clang gives no includers for a note, but the main source has only one name in a log.
bool liesInHeader(const LogNote& note, const LogEntry& entry) {
  const LogPosition& outermost = entry.includedFrom.empty() ? entry.position : entry.includedFrom.front();
  const bool isMain =
      outermost.line > 0 && !namesDriverText(outermost.file) && !namesOtherFile(outermost.file);
  // A host's own words may stand before the name in the log's first line.
  return isMain && !endsWithName(outermost.file, note.position.file);
}

void capCandidates(std::vector<Note>& notes) {
  size_t candidates = 0;
  std::erase_if(notes, [&](const Note& note) {
    return note.message.starts_with("candidate ") && ++candidates > candidatesShown;
  });
  if (candidates > candidatesShown) {
    notes.push_back({std::nullopt, fmt::format("and {} more candidates", candidates - candidatesShown)});
  }
}

void moveTo(Diagnostic& diagnostic, const Location& location) {
  diagnostic.location = location;
  diagnostic.placed = true;
  diagnostic.pointsBehind = false;
}

/// A compiler logs an empty message for an `#error` or `#warning` that has no text.
std::string textForEmptyMessage(const Diagnostic& diagnostic) {
  std::string_view written = diagnostic.location.spelling();
  if (written.starts_with('#')) written = trim(written.substr(1));
  return diagnostic.placed && (written == "error" || written == "warning") ? "#" + std::string(written)
                                                                           : "(the log has no text here)";
}

class Placer {
 public:
  Placer(std::span<const PreparedUnitPtr> units, const Locator& locator)
      : units_(units), locator_(locator), names_(units, locator), top_(units.front()->top()) {}

  Diagnostic place(const LogEntry& entry, DiagnosticKind kind) {
    const std::string_view problem = names_.includeProblem(entry.message);
    Diagnostic diagnostic{.kind = kind,
                          .severity = entry.severity,
                          .location = top_,
                          .message = problem.empty() ? names_.restore(entry.message) : std::string(problem),
                          .code = entry.code,
                          .placed = false,
                          .fatal = entry.fatal};
    const LogPlace at = locate({entry.position, entry.message, !entry.includedFrom.empty()});
    if (at.location) moveTo(diagnostic, *at.location);
    diagnostic.pointsBehind = at.pointsBehind;
    for (const LogNote& note : entry.notes) addNote(diagnostic, note, entry);
    capCandidates(diagnostic.notes);
    if (!diagnostic.placed) placeByIncluder(diagnostic, entry);
    if (!diagnostic.placed && entry.position.line == 0) placeBySymbol(diagnostic, entry);
    if (entry.fault != SymbolFault::None) diagnostic.symbol = entry.symbol;
    if (diagnostic.message.empty()) diagnostic.message = textForEmptyMessage(diagnostic);
    if (!at.remark.empty()) diagnostic.message += fmt::format(" ({})", names_.restore(at.remark));
    return diagnostic;
  }

 private:
  LogPlace locate(const LoggedPoint& point) const {
    return point.position.line > 0 ? locator_(point) : LogPlace();
  }

  void addNote(Diagnostic& diagnostic, const LogNote& note, const LogEntry& entry) const {
    const LogPlace at =
        locate({note.position, note.isSpelling ? entry.message : note.message, liesInHeader(note, entry)});
    if (!at.location && note.position.line > 0 && addsNothing(note)) return;
    // PoCL points at the macro's name even for a mistake in an argument, where other drivers point.
    if (at.location && note.isSpelling && diagnostic.placed &&
        isArgumentOf(diagnostic.location, *at.location)) {
      moveTo(diagnostic, *at.location);
      return;
    }
    if (at.location && !diagnostic.placed) moveTo(diagnostic, *at.location);
    const std::string message =
        at.remark.empty() ? note.message : fmt::format("{} ({})", note.message, at.remark);
    diagnostic.notes.push_back({at.location, names_.restore(message)});
  }

  /// The innermost `#include` line that is the user's.
  void placeByIncluder(Diagnostic& diagnostic, const LogEntry& entry) const {
    for (size_t index = 0; index < entry.includedFrom.size(); ++index) {
      if (const auto at = locate({entry.includedFrom[index], {}, index > 0}).location)
        moveTo(diagnostic, *at);
    }
  }

  void placeBySymbol(Diagnostic& diagnostic, const LogEntry& entry) {
    // Each search reads the whole program.
    if (++searches_ > limits::diagnosticsPerFile) return;
    const auto site = siteOf(entry, units_);
    if (!site) return;
    moveTo(diagnostic, site->location);
    diagnostic.symbol = site->name;
    if (site->firstDefinition) {
      diagnostic.notes.push_back(
          {site->firstDefinition, fmt::format("'{}' is first defined here", site->name)});
    }
  }

  std::span<const PreparedUnitPtr> units_;
  const Locator& locator_;
  UserNames names_;
  Location top_;
  size_t searches_ = 0;
};

std::string describeFailure(const StepResult& step, const ParsedLog& parsed) {
  const std::string opening =
      fmt::format("The build failed with {}: {}.", statusName(step.status), statusMeaning(step.status));
  const std::string log =
      parsed.remainder.empty() && parsed.entries.empty() ? readableLog(step.log) : parsed.remainder;
  if (log.empty())
    return opening + " The driver does not say why; another device may (`oclsp devices` lists them).";
  return fmt::format("{} The driver gives no position, and says:\n{}", opening, log);
}

std::vector<Diagnostic> placeWith(std::span<const LogEntry> entries, std::span<const PreparedUnitPtr> units,
                                  DiagnosticKind kind, const Locator& locator) {
  Placer placer(units, locator);
  std::vector<Diagnostic> diagnostics;
  // A log may repeat itself under other file names, as it does for each device of a program.
  std::set<std::tuple<SourceId, Span, Severity, std::string>> seen;
  for (const LogEntry& entry : entries) {
    Diagnostic diagnostic = placer.place(entry, kind);
    const Location& at = diagnostic.location;
    if (seen.emplace(at.source, at.span, diagnostic.severity, diagnostic.message).second) {
      diagnostics.push_back(std::move(diagnostic));
    }
  }
  dropUnplacedRepeats(diagnostics);
  return diagnostics;
}

void noteSearchedFolders(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit) {
  if (!unit.graph) return;
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::Error) continue;
    for (const auto& [index, note] : unit.graph->searches) {
      const Location& at = *unit.includes[index].at;
      if (at.source != diagnostic.location.source || !at.span.contains(diagnostic.location.span.begin))
        continue;
      diagnostic.notes.push_back({std::nullopt, note});
      break;
    }
  }
}

/// The first function of the unit that one of the lines is about.
std::optional<SymbolSite> functionNamedIn(std::string_view lines, const PreparedUnitPtr& unit) {
  for (const std::string_view line : split(lines, '\n')) {
    auto site = siteOf({.message = std::string(line), .symbol = symbolIn(line).name}, {&unit, 1});
    if (site && !unit->functions(site->name).empty()) return site;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Diagnostic> placeEntries(std::span<const LogEntry> entries,
                                     std::span<const PreparedUnitPtr> units, DiagnosticKind kind) {
  std::vector<Diagnostic> diagnostics = placeWith(entries, units, kind, generatedLocator(*units.front()));
  noteSearchedFolders(diagnostics, *units.front());
  if (kind == DiagnosticKind::Compile)
    std::ranges::move(sourceWarnings(*units.front()), std::back_inserter(diagnostics));
  return diagnostics;
}

std::vector<Diagnostic> placeHostEntries(std::span<const LogEntry> entries, const PreparedUnitPtr& unit) {
  return placeWith(entries, {&unit, 1}, DiagnosticKind::Compile, hostLocator(*unit));
}

std::vector<Diagnostic> diagnoseHostLog(std::string_view log, const PreparedUnitPtr& unit) {
  const ParsedLog parsed = readHostOutput(log);
  std::vector<Diagnostic> diagnostics = placeHostEntries(parsed.entries, unit);
  if ((parsed.reportsFailure || parsed.unknown) && !parsed.hasError()) {
    const std::string opening = parsed.unknown ? "No line of the log is in a known form"
                                               : "The build failed, and the log gives no position";
    const std::string rest =
        parsed.remainder.empty() ? ", and none is readable." : ". It says:\n" + parsed.remainder;
    diagnostics.push_back({.location = unit->top(), .message = opening + rest, .placed = false});
    if (const auto site = functionNamedIn(parsed.remainder, unit)) moveTo(diagnostics.back(), site->location);
  }
  return diagnostics;
}

std::vector<Diagnostic> diagnoseStep(const StepResult& step, std::span<const PreparedUnitPtr> units,
                                     DiagnosticKind kind) {
  const ParsedLog parsed = readLog(step.log);
  std::vector<Diagnostic> diagnostics = placeEntries(parsed.entries, units, kind);
  // In a compile that succeeded, such a line is a part of some message, as of `#pragma message`.
  if (step.status == 0 && kind == DiagnosticKind::Compile) {
    std::erase_if(diagnostics,
                  [](const Diagnostic& found) { return found.severity == Severity::Error && !found.placed; });
  }
  if (step.status != 0 && !parsed.hasError()) {
    const Locator locator = generatedLocator(*units.front());
    diagnostics.push_back({.kind = kind,
                           .location = units.front()->top(),
                           .message = UserNames(units, locator).restore(describeFailure(step, parsed)),
                           .placed = false});
  }
  return diagnostics;
}

}  // namespace oclsp
