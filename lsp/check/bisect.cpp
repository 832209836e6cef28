#include "lsp/check/bisect.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "lsp/diagnostics/from_log.hpp"
#include "lsp/preprocess/abridge.hpp"

namespace oclsp {
namespace {

/// With the two builds that come first and those that confirm, at most 20 builds.
constexpr size_t mostHalvings = 16;

/// The bodies of a program in the order of its files, and builds that leave a range of them out.
class Suspects {
 public:
  Suspects(Builder builder, UnlocatedFailure unlocated)
      : builder_(std::move(builder)), unlocated_(std::move(unlocated)) {
    for (const PreparedUnitPtr& unit : unlocated_.units) {
      // Headers come first, so that a function is blamed before the kernel that only calls it.
      for (auto file = unit->map.sources.rbegin(); file != unit->map.sources.rend(); ++file) {
        for (const FunctionShape& function : (*file)->outline().functions) {
          if (function.body.size() > 0 && numbers_.try_emplace(&function, names_.size()).second)
            names_.push_back((*file)->locate(function.name));
        }
      }
    }
  }

  size_t count() const { return names_.size(); }
  const Location& name(size_t index) const { return names_[index]; }

  /// Whether it fails in the same way without the bodies from `begin` up to `end`.
  Task<bool> failsWithout(size_t begin, size_t end) const {
    const BodyFilter leaveOut = [&](const SourceFile&, const FunctionShape& function) {
      const size_t number = numbers_.at(&function);
      return begin <= number && number < end;
    };
    std::vector<PreparedUnitPtr> units;
    units.reserve(unlocated_.units.size());
    for (const PreparedUnitPtr& unit : unlocated_.units)
      units.push_back(std::make_shared<const PreparedUnit>(withoutBodies(*unit, leaveOut, "")));
    BuildRequest request = builder_.requestFor(unlocated_.kind, units);
    // The outcome of a request that crashed a compiler is cached, so a real second try needs a changed text.
    if (begin == end)
      request.units.front().main = makeText(std::string(request.units.front().main->view()) + "\n");
    const BuildOutcome outcome = co_await builder_.run(request);
    co_return showsSymptom(outcome, units);
  }

  Task<bool> emptyKernelFails(std::string options) const {
    BuildRequest request = builder_.requestFor(unlocated_.kind, {});
    request.units = {emptyKernel(std::move(options))};
    const BuildOutcome outcome = co_await builder_.run(request);
    const StepResult* step = lastStep(outcome);
    co_return step == nullptr ? !std::holds_alternative<Unavailable>(outcome.end) : step->status != 0;
  }

 private:
  bool showsSymptom(const BuildOutcome& outcome, std::span<const PreparedUnitPtr> units) const {
    if (unlocated_.symptom == FailureSymptom::Crash) return std::holds_alternative<Crashed>(outcome.end);
    if (unlocated_.symptom == FailureSymptom::Hang) return std::holds_alternative<TimedOut>(outcome.end);
    const StepResult* step = lastStep(outcome);
    if (step == nullptr || step->status == 0) return false;
    const std::vector<Diagnostic> found = diagnoseStep(*step, units, DiagnosticKind::Compile);
    return std::ranges::any_of(
        found, [](const Diagnostic& diagnostic) { return isError(diagnostic) && !diagnostic.placed; });
  }

  Builder builder_;
  UnlocatedFailure unlocated_;
  std::map<const FunctionShape*, size_t> numbers_;
  std::vector<Location> names_;
};

/// Leaves out ever more bodies from the start, and returns the one whose removal ends the failure.
Task<std::optional<size_t>> findCulprit(const Suspects* suspects, FailureSymptom symptom) {
  size_t failing = 0;
  size_t passing = suspects->count();
  if (passing == 0) co_return std::nullopt;
  const bool failsWithoutAll = co_await suspects->failsWithout(0, passing);
  if (failsWithoutAll) co_return std::nullopt;
  for (size_t round = 0; passing - failing > 1; ++round) {
    if (round == mostHalvings) co_return std::nullopt;
    const size_t middle = failing + (passing - failing) / 2;
    const bool fails = co_await suspects->failsWithout(0, middle);
    (fails ? failing : passing) = middle;
  }
  // A program that is merely slow also gets under the limit at some point, so test this one body alone.
  if (symptom == FailureSymptom::Hang && suspects->count() > 1) {
    const bool stillHangs = co_await suspects->failsWithout(failing, failing + 1);
    if (stillHangs) co_return std::nullopt;
  }
  co_return failing;
}

template <typename Change>
void changeUnplacedErrors(Verdict& verdict, Change change) {
  for (Diagnostic& diagnostic : verdict.diagnostics) {
    if (isError(diagnostic) && !diagnostic.placed) change(diagnostic);
  }
}

void blame(Verdict& verdict, const std::string& explanation) {
  changeUnplacedErrors(verdict, [&](Diagnostic& diagnostic) {
    diagnostic.kind = DiagnosticKind::NotChecked;
    diagnostic.message += "\n" + explanation;
  });
}

}  // namespace

Task<Verdict> bisect(Builder builder, Verdict verdict) {
  if (!verdict.unlocated) co_return verdict;
  const UnlocatedFailure unlocated = *std::exchange(verdict.unlocated, std::nullopt);
  const Suspects suspects(builder, unlocated);

  const std::string options = unlocated.units.front()->source.options;
  const bool failsWithOptions = co_await suspects.emptyKernelFails(options);
  if (failsWithOptions) {
    const std::string none;
    bool failsAlways = options.empty();
    if (!failsAlways) failsAlways = co_await suspects.emptyKernelFails(none);
    blame(
        verdict,
        failsAlways
            ? "An empty kernel fails too, so the driver is at fault and not this file. Run `oclsp doctor`."
            : fmt::format(
                  "An empty kernel fails too with the options '{}', so they are at fault and not this file.",
                  options));
    co_return verdict;
  }

  const std::optional<size_t> culprit = co_await findCulprit(&suspects, unlocated.symptom);
  if (!culprit) co_return verdict;
  // The search also ends at the first function if none of its builds failed, so confirm the failure.
  bool recurs = *culprit > 0;
  if (!recurs) recurs = co_await suspects.failsWithout(0, 0);
  if (!recurs) {
    blame(verdict,
          "A second try did not fail, so this file is probably not the cause. Edit it to check it again.");
    co_return verdict;
  }
  const Location& name = suspects.name(*culprit);
  changeUnplacedErrors(verdict, [&](Diagnostic& diagnostic) {
    diagnostic.location = name;
    diagnostic.placed = true;
    diagnostic.message += fmt::format("\nLeaving out function bodies traced this to '{}'.", name.spelling());
  });
  co_return verdict;
}

}  // namespace oclsp
