#include "lsp/record/diagnose/sanitizer_report.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/record/diagnose/fault_report.hpp"
#include "lsp/record/diagnose/finding_words.hpp"
#include "lsp/record/diagnose/kernel_faults.hpp"

namespace oclsp {
namespace {

bool hasSamePlace(const OclgrindFinding& one, const OclgrindFinding& other) {
  const auto placeOf = [](const OclgrindFinding& finding) {
    const LogPosition& at = finding.steps.front().position;
    return std::tie(finding.kernel, at.file, at.line, at.column);
  };
  return !other.steps.empty() && placeOf(one) == placeOf(other);
}

/// Oclgrind takes an atomic's old value for a part of the new one, and counts the parts of a vector or a
/// struct that the program never uses.
bool isDoubtfulValue(const OclgrindFinding& finding) {
  const std::string& instruction = finding.steps.front().instruction;
  return contains(finding.headline, "written") &&
         (!instruction.starts_with("store") || instruction.starts_with("store <") ||
          instruction.starts_with("store %"));
}

bool isLeftOut(const OclgrindFinding& finding, std::span<const OclgrindFinding> all, const Journal& journal) {
  const auto hasOther = [&](auto test) {
    return std::ranges::any_of(
        all, [&](const OclgrindFinding& other) { return test(other, kindOfFinding(other)); });
  };
  using enum FindingKind;
  switch (kindOfFinding(finding)) {
    case OutOfBounds:
      // The index says more than the address.
      return hasOther([&](const auto& other, FindingKind kind) {
        return kind == ArrayIndex && hasSamePlace(finding, other);
      });
    case ArrayIndex:
      // An array of one at the end of a struct stands for any number.
      return finding.headline.ends_with("size (1)") || finding.headline.ends_with("size (0)")
                 ? !hasOther([&](const auto& other, FindingKind kind) {
                     return kind == OutOfBounds && hasSamePlace(finding, other);
                   })
                 : false;
    case Race:
      return contains(finding.headline, "local memory") && hasOther([&](const auto& other, FindingKind kind) {
               return kind == Divergence && other.kernel == finding.kernel;
             });
    case Uninitialised:
      // Such a value spreads to all that is computed from it, in later kernels too.
      return isDoubtfulValue(finding) || !journal.untracked.empty() ||
             hasOther([&](const auto& other, FindingKind kind) {
               if (kind == Uninitialised)
                 return &other < &finding && !other.steps.empty() && !isDoubtfulValue(other);
               return kind != Misuse && (&other < &finding || other.kernel == finding.kernel);
             });
    default:
      return false;
  }
}

/// PyOpenCL's scans order global memory with barriers that fence only local memory, which no user can change.
bool isRaceInPyOpenCl(const OclgrindFinding& finding, const FindingSite& site) {
  if (kindOfFinding(finding) != FindingKind::Race || site.launches.empty()) return false;
  const auto isInScan = [](const StackFrame& frame) { return frame.file.ends_with("/pyopencl/scan.py"); };
  return std::ranges::any_of(site.launches.front()->call.site.stack, isInScan) &&
         std::ranges::all_of(site.steps, [](const StepSite& step) {
           return step.array.starts_with("psc_") || step.array.empty();
         });
}

/// Findings of one kind on the same lines are one mistake, such as the three accesses of `c[i] = a[i] +
/// b[i]`.
std::string mistakeOf(const OclgrindFinding& finding, const Diagnostic& diagnostic) {
  std::set<std::string> lines;
  for (const OclgrindStep& step : finding.steps)
    lines.insert(fmt::format("{}:{}:{}", step.position.file, step.position.line, step.position.echo));
  return fmt::format("{} {} {} {}", diagnostic.code, finding.kernel, *lines.begin(), *lines.rbegin());
}

void placeFinding(WordedFinding& worded, const OclgrindFinding& finding, const FindingSite& site,
                  RunSources& sources) {
  const KernelLaunch* launch = worded.launch != nullptr ? &worded.launch->call : nullptr;
  const std::vector<Location> lines = launch != nullptr
                                          ? sources.lines().of(launch->site, "clEnqueueNDRangeKernel")
                                          : std::vector<Location>();
  const std::optional<Location> call = lines.empty() ? std::nullopt : std::optional(lines.front());
  const std::optional<Note> kernel = definitionNote(finding.kernel, site.sources);
  moveToOrigins(worded.diagnostic, site.sources, (kernel ? kernel->location : call).value_or(Location()));
  if (launch == nullptr) return;
  worded.diagnostic.notes.push_back(
      {call, fmt::format("the host launches it{} with a global size of {}{}{}", call ? " here" : "",
                         launch->globalSize,
                         launch->localSize.empty() ? "" : " and work-groups of " + launch->localSize,
                         site.launches.size() > 1 ? ", among other launches" : "")});
}

}  // namespace

std::vector<Diagnostic> describeFindings(std::span<const OclgrindFinding> findings, const Journal& journal,
                                         RunSources& sources) {
  std::vector<Diagnostic> diagnostics;
  std::vector<size_t> counts;
  std::map<std::string, size_t> indexes;
  for (const OclgrindFinding& finding : findings) {
    if (finding.steps.empty() || isLeftOut(finding, findings, journal)) continue;
    const FindingSite site = siteOfFinding(finding, journal, sources);
    if (isRaceInPyOpenCl(finding, site)) continue;
    WordedFinding worded = wordFinding(finding, site);
    placeFinding(worded, finding, site, sources);
    Diagnostic& found = worded.diagnostic;
    const auto [known, isNew] = indexes.try_emplace(mistakeOf(finding, found), diagnostics.size());
    if (isNew) {
      diagnostics.push_back(std::move(found));
      counts.push_back(finding.count);
      continue;
    }
    counts[known->second] += finding.count;
    if (Diagnostic& first = diagnostics[known->second];
        found.location != first.location && found.code == "out-of-bounds")
      first.notes.insert(first.notes.end() - (worded.launch != nullptr ? 1 : 0),
                         {found.location, found.message.substr(found.message.find(", ") + 2)});
  }
  for (size_t index = 0; index < counts.size(); ++index)
    diagnostics[index].message += timesPhrase(counts[index]);
  return diagnostics;
}

}  // namespace oclsp
