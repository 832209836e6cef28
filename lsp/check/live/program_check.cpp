#include "lsp/check/live/program_check.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "lsp/check/bisect.hpp"
#include "lsp/check/failures.hpp"
#include "lsp/check/link.hpp"
#include "lsp/check/program_part.hpp"
#include "lsp/diagnostics/from_log.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {

ProgramCheck::ProgramCheck(Builder builder, DiagnosticStore& store, Pacing pacing,
                           std::function<void(ProgramCheck&, const ProgramNews&)> changed)
    : builder_(std::move(builder)),
      producer_(store),
      changed_(std::move(changed)),
      linkWanted_(builder_.program->linkTime == LinkTime::OpenAndSave),
      figures_(builder_, pacing.typingPause, [this] { changed_(*this, {.measured = true}); }) {
  for (const Unit& unit : builder_.program->units) {
    units_.emplace_back(builder_, unit, pacing,
                        [this, index = units_.size()](UnitNews news) { unitChanged(units_[index], news); });
    lints_.emplace_back(builder_, pacing.typingPause, [this](bool differs) {
      diagnostics_.reset();
      changed_(*this, {.linted = differs});
    });
  }
}

void ProgramCheck::edited(const SourceId& source, Urgency urgency) {
  for (size_t index = 0; index < units_.size(); ++index) {
    if (!units_[index].dependsOn(source)) continue;
    units_[index].edited(urgency);
    lints_[index].edited();
    figures_.cancel();
    diagnostics_.reset();
  }
}

void ProgramCheck::recheck() {
  for (UnitCheck& unit : units_) unit.recheck();
  diagnostics_.reset();
}

void ProgramCheck::saved(const SourceId& source) {
  const bool mayBeSibling = findings_ && findings_->hasDiagnostics() && !builder_.program->described &&
                            hasOpenClExtension(source.name()) &&
                            source.file().parent() == builder_.program->units.front().source.file().parent();
  if (!dependsOn(source) && !mayBeSibling) return;
  linkWanted_ = builder_.program->linkTime != LinkTime::Never;
  for (UnitCheck& unit : units_) unit.retry();
  recheck();
}

bool ProgramCheck::isBusy() const {
  return linking_ || figures_.isBusy() || std::ranges::any_of(units_, &UnitCheck::isBusy) ||
         std::ranges::any_of(lints_, &UnitLints::isBusy);
}

bool ProgramCheck::isCurrent() const {
  return std::ranges::all_of(units_, &UnitCheck::isCurrent);
}

bool ProgramCheck::dependsOn(const SourceId& source) const {
  return std::ranges::any_of(units_, [&](const UnitCheck& unit) { return unit.dependsOn(source); });
}

bool ProgramCheck::isCurrentFor(const SourceId& source) const {
  return std::ranges::all_of(
      units_, [&](const UnitCheck& unit) { return unit.isCurrent() || !unit.dependsOn(source); });
}

std::vector<PreparedUnitPtr> ProgramCheck::preparedUnits() {
  std::vector<PreparedUnitPtr> preparedUnits;
  std::ranges::transform(units_, std::back_inserter(preparedUnits), &UnitCheck::latest);
  return preparedUnits;
}

const std::vector<Diagnostic>& ProgramCheck::diagnostics() {
  if (diagnostics_) return *diagnostics_;
  std::vector<Diagnostic>& all = diagnostics_.emplace();
  std::vector<Diagnostic> linked;
  if (findings_ && findings_->hasDiagnostics()) linked = findings_->diagnostics(preparedUnits());
  if (partFindings_ && partFindings_->hasDiagnostics())
    std::ranges::copy(partFindings_->diagnostics(preparedUnits()), std::back_inserter(linked));
  coverage_.resize(units_.size());
  for (size_t index = 0; index < units_.size(); ++index) {
    UnitCheck& unit = units_[index];
    std::vector<Diagnostic> found = unit.diagnostics();
    if (unit.isCurrent()) {
      coverage_[index] = coverageOf(builder_, *unit.latest(), unit.kernelSites(), found, linked);
    } else if (hasErrors(found) || hasErrors(linked)) {
      // An error that says nothing about the source stays hidden while the next verdict is awaited.
      coverageOf(builder_, *unit.latest(), {}, found, linked);
    }
    std::ranges::copy(lints_[index].diagnosticsIn(*unit.latest()), std::back_inserter(all));
    const size_t own = found.size();
    found.insert(found.end(), linked.begin(), linked.end());
    if (found.empty()) continue;
    std::ranges::move(includeEchoes(found, *unit.latest()), std::back_inserter(all));
    found.resize(own);
    std::ranges::move(found, std::back_inserter(all));
  }
  std::ranges::move(linked, std::back_inserter(all));
  return all;
}

const std::vector<UnitCoverage>& ProgramCheck::coverage() {
  diagnostics();
  return coverage_;
}

std::vector<KernelReport> ProgramCheck::kernels() {
  return findings_ || partFindings_ ? figures_.kernels(preparedUnits()) : std::vector<KernelReport>();
}

std::vector<BuildRecord> ProgramCheck::buildsOf(const SourceId& source) const {
  std::vector<PreparedUnitPtr> compiled;
  for (const UnitCheck& unit : units_) {
    if (const CompiledUnit* whole = unit.lastWhole()) compiled.push_back(whole->prepared);
  }
  std::vector<BuildRecord> records;
  for (const UnitCheck& unit : units_) {
    const CompiledUnit* whole = unit.lastWhole();
    if (whole == nullptr ||
        (whole->prepared->fileAt(source) == nullptr && whole->prepared->unit.source.document() != source))
      continue;
    records.push_back({builder_.device, builder_.program->variant, whole->prepared, whole->verdict.log,
                       findings_ ? findings_->logOf(compiled) : ""});
  }
  return records;
}

void ProgramCheck::unitChanged(UnitCheck& unit, UnitNews news) {
  diagnostics_.reset();
  linkIfReady();
  measureIfReady();
  lintIfReady();
  ProgramNews passedOn{.filesDiffer = news.filesDiffer};
  if (news.compiled && unit.isCurrent()) passedOn.compiled.push_back(unit.latest());
  changed_(*this, passedOn);
}

void ProgramCheck::lintIfReady() {
  for (size_t index = 0; index < units_.size(); ++index) {
    if (units_[index].isCurrent()) lints_[index].compiled(units_[index].latest());
  }
}

bool ProgramCheck::compiles() {
  return std::ranges::none_of(units_, [](UnitCheck& unit) { return hasErrors(unit.diagnostics()); });
}

void ProgramCheck::measureIfReady() {
  if (figures_.followsEdits() && !linking_ && isCurrent() && compiles())
    figures_.measureSoon(preparedUnits());
}

void ProgramCheck::linkIfReady() {
  if (unedited_.empty() && isCurrent()) unedited_ = preparedUnits();
  if (!linkWanted_ || !isCurrent()) return;
  // An error that a quick pass has missed must not have to wait for its turn among the links.
  if (compiles() && !std::ranges::all_of(units_, &UnitCheck::completeVerdict)) return;
  linkWanted_ = false;
  const std::vector<PreparedUnitPtr> units = preparedUnits();
  if (!compiles() || (linking_ && units == beingLinked_)) return;
  if (!linking_ && findings_ && findings_->isFinalFor(units)) return;

  for (UnitCheck& unit : units_) unit.leaveWholeToLink();
  figures_.cancel();
  beingLinked_ = units;
  std::optional<ProgramPart> part =
      builder_.program->library ? std::nullopt : partWith(units, editedKernels(unedited_, units));
  if (!part) return linkWhole();
  linking_ = linkPart(builder_.with(Urgency::Dependent), std::move(*part))
                 .start(*builder_.loop, std::bind_front(&ProgramCheck::partLinked, this),
                        [](const std::string&) { return std::optional<LinkVerdict>(); });
}

void ProgramCheck::partLinked(std::optional<LinkVerdict> verdict) {
  linkWhole();
  if (!verdict) return;
  partFindings_.emplace(beingLinked_, std::move(verdict->link));
  figures_.partLinked(beingLinked_, std::move(verdict->kernels));
  diagnostics_.reset();
  changed_(*this, {.linked = true});
}

void ProgramCheck::linkWhole() {
  const std::vector<PreparedUnitPtr> units = beingLinked_;
  linking_ =
      linkProgram(builder_.with(Urgency::Background), units, true)
          .start(
              *builder_.loop, [this, units](LinkVerdict verdict) { linked(units, std::move(verdict)); },
              [units](const std::string& message) {
                // The units have left their whole compiles to this link.
                LinkVerdict verdict{.link = internalError(*units.front(), message)};
                for (const PreparedUnitPtr& unit : units)
                  verdict.compiles.push_back(internalError(*unit, message));
                return verdict;
              });
}

void ProgramCheck::linked(const std::vector<PreparedUnitPtr>& units, LinkVerdict verdict) {
  linking_.reset();
  ProgramNews news{.linked = true};
  for (size_t index = 0; index < verdict.compiles.size(); ++index) {
    units_[index].linkCompiled(units[index], std::move(verdict.compiles[index]));
    if (units_[index].isCurrent()) news.compiled.push_back(units_[index].latest());
  }
  if (verdict.link.unlocated) {
    linking_ =
        bisect(builder_.with(Urgency::Background), verdict.link)
            .start(
                *builder_.loop, [this, units](Verdict traced) { linked(units, {{}, std::move(traced)}); },
                [units](const std::string& message) { return internalError(*units.front(), message); });
  }
  findings_.emplace(units, std::move(verdict.link));
  partFindings_.reset();
  unedited_ = units;
  figures_.linked(units, std::move(verdict.kernels));
  diagnostics_.reset();
  linkIfReady();
  measureIfReady();
  lintIfReady();
  changed_(*this, news);
}

}  // namespace oclsp
