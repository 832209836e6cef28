// Answers a LintsRequest: the compiler's own useful warnings, and then what the tree shows.
#include <algorithm>
#include <map>
#include <set>

#include "base/strings.hpp"
#include "lsp/analysis/helper/lints/kernel_run.hpp"
#include "lsp/analysis/helper/lints/literals.hpp"
#include "lsp/analysis/helper/lints/operators.hpp"
#include "lsp/analysis/helper/lints/places.hpp"

namespace oclsp::analysis {
namespace lints {
namespace {

constexpr std::array usefulWarnings{"-Wuninitialized", "-Wunused-value", "-Warray-bounds", "-Wformat"};

/// Some warnings cannot be turned off, and a pragma may turn others on. Those are the device's to give.
bool isUseful(const Lint& warning, const std::set<std::string>& localNames) {
  // Clang does not know that another work-item may set a variable in local memory.
  if (warning.code.ends_with("uninitialized")) {
    const std::vector<std::string_view> parts = oclsp::split(warning.message, '\'');
    return parts.size() > 1 && !localNames.contains(std::string(parts[1]));
  }
  return std::ranges::any_of(
      std::array{"-Wunused-value", "-Wunused-result", "-Wunused-comparison", "-Warray-bounds", "-Wformat"},
      [&](const char* flag) { return warning.code.starts_with(flag); });
}

void addCompilerWarnings(ParsedUnit& parse, const Tree& tree, std::vector<Lint>& found) {
  std::set<std::string> localNames;
  for (const Variable& variable : tree.variables) {
    if (variable.space == Space::Local) localNames.insert(variable.name);
  }
  const auto placeOfMessage = [&](CXDiagnostic diagnostic) {
    return widened(parse.placeOf(clang_getDiagnosticLocation(diagnostic)), parse);
  };
  CXDiagnosticSet all = clang_getDiagnosticSetFromTU(parse.unit());
  for (unsigned index = 0; index < clang_getNumDiagnosticsInSet(all); ++index) {
    CXDiagnostic warning = clang_getDiagnosticInSet(all, index);
    const std::optional<FileSpan> place = placeOfMessage(warning);
    if (!place || clang_getDiagnosticSeverity(warning) != CXDiagnostic_Warning) continue;
    Lint lint{take(clang_getDiagnosticOption(warning, nullptr)), *place,
              take(clang_getDiagnosticSpelling(warning))};
    if (!isUseful(lint, localNames)) continue;
    CXDiagnosticSet notes = clang_getChildDiagnostics(warning);
    for (unsigned each = 0; each < clang_getNumDiagnosticsInSet(notes); ++each) {
      CXDiagnostic note = clang_getDiagnosticInSet(notes, each);
      std::string message = take(clang_getDiagnosticSpelling(note));
      // That one names the file by the path that it has only in memory.
      if (const auto at = placeOfMessage(note); at && !message.starts_with("in file included from"))
        lint.notes.push_back({*at, std::move(message)});
    }
    found.push_back(std::move(lint));
  }
}

std::vector<Finding> findingsIn(const Tree& tree) {
  std::vector<Finding> findings;
  std::set<const Node*> divergent;
  for (const Function& kernel : tree.functions) {
    if (!kernel.isKernel) continue;
    // Another sample may show the same mistake at another place.
    std::set<Hazard> shown;
    for (const Launch& launch : Launch::samplesFor(tree, kernel)) {
      const std::set<Hazard> shownBefore = shown;
      for (Finding& finding : KernelRun(tree, launch, divergent).run(kernel)) {
        shown.insert(finding.hazard);
        if (!shownBefore.contains(finding.hazard)) findings.push_back(std::move(finding));
      }
    }
  }
  for (Finding& finding : findings) {
    if (finding.hazard == Hazard::MissingBarrier && divergent.contains(finding.related))
      finding.related = nullptr;
  }
  return findings;
}

}  // namespace
}  // namespace lints

Lints replyTo(const LintsRequest& request, InputFiles& files) {
  ParsedUnit parse(files, 0, lints::usefulWarnings);
  std::vector<Lint> found;
  lints::Tree tree = lints::lower(parse);
  lints::addCompilerWarnings(parse, tree, found);
  if (!lints::readsOperators()) tree = {};
  lints::lintLiterals(tree, parse, request.hasDouble, found);
  for (const lints::Finding& finding : lints::findingsIn(tree)) {
    if (std::optional<Lint> lint = lints::describe(finding, parse)) found.push_back(std::move(*lint));
  }
  // Each round of a loop, and each call of a function, may show it again.
  Lints reply;
  std::set<std::pair<FileSpan, std::string>> seen;
  for (Lint& lint : found) {
    // Clang finds the plainest of the uninitialized sums too.
    const std::string kind = lint.code.ends_with("uninitialized") ? "" : lint.code;
    if (seen.emplace(lints::startOf(lint.place), kind).second) reply.found.push_back(std::move(lint));
  }
  return reply;
}

}  // namespace oclsp::analysis
