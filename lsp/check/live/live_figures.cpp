#include "lsp/check/live/live_figures.hpp"

#include <map>
#include <string>
#include <utility>

#include "lsp/check/link.hpp"
#include "lsp/check/unit_preparer.hpp"

namespace oclsp {
namespace {

std::vector<KernelReport> comparedWith(std::vector<KernelReport> kernels,
                                       const std::vector<KernelReport>& earlier) {
  std::map<std::string_view, const KernelFacts*> byName;
  for (const KernelReport& kernel : earlier) {
    if (kernel.facts.unmeasured.empty()) byName[kernel.facts.name] = &kernel.facts;
  }
  for (KernelReport& kernel : kernels) {
    if (const KernelFacts* before = byName[kernel.facts.name]) kernel.before = *before;
  }
  return kernels;
}

}  // namespace

LiveFigures::LiveFigures(Builder builder, Milliseconds typingPause, std::function<void()> changed)
    : builder_(std::move(builder)),
      typingPause_(typingPause),
      changed_(std::move(changed)),
      pause_(*builder_.loop) {}

void LiveFigures::linked(const std::vector<PreparedUnitPtr>& units, std::vector<KernelReport> kernels) {
  if (!kernels.empty()) {
    // Saving the same text again leaves the change on show.
    if (!sameCodes(saved_.units, units)) savedBefore_ = std::move(saved_.kernels);
    saved_ = {units, comparedWith(std::move(kernels), savedBefore_)};
  }
  latest_ = sameCodes(saved_.units, units) ? saved_ : Measurement{units};
  part_ = {};
}

void LiveFigures::partLinked(const std::vector<PreparedUnitPtr>& units, std::vector<KernelReport> kernels) {
  part_ = {units, comparedWith(std::move(kernels), saved_.kernels)};
}

bool LiveFigures::followsEdits() const {
  return builder_.device->isOffline() && builder_.program->linkTime == LinkTime::OpenAndSave &&
         !latest_.units.empty();
}

void LiveFigures::measureSoon(const std::vector<PreparedUnitPtr>& units) {
  if (sameCodes(latest_.units, units) || sameCodes(tried_, units)) return;
  cancel();
  tried_ = units;
  const auto measured = [this, units](LinkVerdict verdict) {
    measuring_.reset();
    if (!verdict.kernels.empty()) latest_ = {units, comparedWith(std::move(verdict.kernels), saved_.kernels)};
    changed_();
  };
  pause_.start(typingPause_, [this, units, measured] {
    measuring_ = linkProgram(builder_.with(Urgency::Background), units, true)
                     .start(*builder_.loop, measured, [](const std::string&) { return LinkVerdict(); });
  });
}

void LiveFigures::cancel() {
  pause_.cancel();
  measuring_.reset();
  tried_.clear();
}

std::vector<KernelReport> LiveFigures::kernels(const std::vector<PreparedUnitPtr>& units) const {
  std::vector<KernelReport> kernels = latest_.placedIn(units);
  for (KernelReport& newer : part_.placedIn(units)) {
    std::erase_if(kernels, [&](const KernelReport& kernel) { return kernel.facts.name == newer.facts.name; });
    kernels.push_back(std::move(newer));
  }
  return kernels;
}

std::vector<KernelReport> LiveFigures::Measurement::placedIn(const std::vector<PreparedUnitPtr>& now) const {
  if (kernels.empty() || sameInputs(units, now)) return kernels;
  std::map<std::string, Location> definitions;
  for (const PreparedUnitPtr& unit : now) {
    for (const FunctionSite& site : unit->functions()) {
      if (site.isDefinition) definitions.try_emplace(std::string(site.name.spelling()), site.name);
    }
  }
  std::vector<KernelReport> placed;
  const bool isOutdated = !sameCodes(units, now);
  for (KernelReport kernel : kernels) {
    const bool wasNamed = kernel.location.spelling() == kernel.facts.name;
    const auto defined = definitions.find(kernel.facts.name);
    kernel.location = defined != definitions.end() ? defined->second : locateKernel(now, kernel.facts.name);
    kernel.outdated = isOutdated;
    if (!wasNamed || kernel.location.spelling() == kernel.facts.name) placed.push_back(std::move(kernel));
  }
  return placed;
}

}  // namespace oclsp
