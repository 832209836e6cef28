#include "lsp/analysis/unit_reader.hpp"

#include <vector>

#include <fmt/core.h>

#include "driver/compiler.hpp"

namespace oclsp::analysis {
namespace {

constexpr Milliseconds patience{5000};
constexpr Milliseconds patienceWhileOverdue{50};
constexpr size_t configsKept = 32;

/// Whether the two differ only inside one function body that has no directives. Includes then lead where they
/// did, and the device need be asked nothing new.
bool keepsDirectives(const SourceFile& before, const SourceFile& now) {
  return functionEditedBy(changeBetween(before.code(), now.code()), before.outline(), now.outline())
      .has_value();
}

}  // namespace

PreparedUnit withOnlyBodyAt(const PreparedUnit& prepared, const SourceFile& file, size_t offset) {
  const auto elsewhere = [&](const SourceFile& other, const FunctionShape& function) {
    return &other != &file || !function.extent.contains(offset);
  };
  return withoutBodies(prepared, elsewhere, "");
}

UnitReader::UnitReader(EventLoop& loop, Project& project, Compiler& compiler, const AnalysisHooks& hooks)
    : loop_(loop),
      project_(project),
      compiler_(compiler),
      hooks_(hooks),
      client_(loop, project, hooks.notice) {}

template <typename Result>
Callback<std::optional<Result>> UnitReader::briefly(std::function<void(std::function<bool(Result)>)> begin) {
  using Answer = std::function<void(std::optional<Result>)>;
  return Callback<std::optional<Result>>([this, begin = std::move(begin)](Answer done) -> Ticket {
    const auto timer = std::make_shared<Timer>(loop_);
    const auto late = std::make_shared<bool>(false);
    timer->startAwake(*overdue_ > 0 ? patienceWhileOverdue : patience, [this, late, done] {
      *late = true;
      ++*overdue_;
      Answer{done}(std::nullopt);
    });
    begin([overdue = overdue_, weak = std::weak_ptr(timer), late, done](Result result) {
      if (*late) {
        --*overdue;
      } else if (const auto waiting = weak.lock()) {
        waiting->cancel();
        done(std::move(result));
      }
      return !*late;
    });
    return timer;
  });
}

Callback<std::optional<bool>> UnitReader::brieflyIndexed() {
  return briefly<bool>([this](std::function<bool(bool)> done) {
    project_.whenIndexed([learned = learned_, done] {
      if (!done(true)) learned();
    });
  });
}

Task<ParseInput> UnitReader::inputFor(SourceId source) {
  std::vector<ProgramPtr> programs = hooks_.programsFor(source);
  // While the index is only brought up to date, a unit that has all of its headers need not wait for it.
  if (!project_.indexed() && project_.indexedOnce() && !programs.empty()) {
    project_.whenIndexed(learned_);
    auto attempt = inputAmong(programs, source);
    ParseInput input = co_await attempt;
    if (!lacksHeader(*input.prepared)) co_return input;
  }
  // Until the index is ready, a file may be taken for a program that is in fact a part of another.
  if (!project_.indexed()) {
    auto index = brieflyIndexed();
    co_await index;
    programs.clear();
  }
  auto task = inputAmong(programs, source);
  co_return co_await task;
}

Task<ParseInput> UnitReader::inputAmong(std::vector<ProgramPtr> programs, SourceId source) {
  if (programs.empty()) programs = project_.programsFor(source);
  const ProgramPtr program =
      programs.empty() ? project_.configuration().programAlone(source) : programs.front();
  auto unit = std::ranges::find(program->units, source, &Unit::source);
  if (unit == program->units.end()) {
    unit = std::find_if(program->units.begin(), program->units.end() - 1,
                        [&](const Unit& candidate) { return project_.prepare(candidate)->reads(source); });
  }
  auto task = inputOf(program, *unit, source);
  co_return co_await task;
}

Task<ParseInput> UnitReader::inputOf(ProgramPtr program, Unit unit, SourceId source) {
  auto selection = briefly<DevicePtr>([&](std::function<bool(DevicePtr)> done) {
    compiler_.select(program->devices, [learned = learned_, done](const DeviceSelection& selected) {
      const DevicePtr device = selected.devices.empty() ? nullptr : selected.devices.front();
      if (!done(device) && device) learned();
    });
  });
  const std::optional<DevicePtr> device = co_await selection;
  if (configs_.size() > configsKept) configs_.clear();
  std::shared_ptr<ClangConfig>& known = configs_[{device.value_or(nullptr), joinOptions(unit.options)}];
  if (!known) known = std::make_shared<ClangConfig>(device.value_or(nullptr), unit.options);
  const std::shared_ptr<ClangConfig> config = known;

  if (latestSource_ == source && latest_.config == config && latest_.prepared->unit == unit) {
    if (PreparedUnitPtr prepared = updatedLatest()) co_return latest_ = ParseInput{program, prepared, config};
  }
  for (bool patient = true;;) {
    PreparedUnitPtr prepared = project_.prepare(unit, {false, &config->macros()});
    const std::vector<std::string> names = config->unasked(*prepared, source);
    if (names.empty() && !source.empty() && !lacksHeader(*prepared)) {
      latestSource_ = source;
      latest_ = {program, prepared, config};
    }
    if (names.empty() || !patient) co_return ParseInput{program, std::move(prepared), config};
    auto probe = briefly<bool>([&](std::function<bool(bool)> done) {
      compiler_.macros(config->device(), joinOptions(unit.options), names,
                       [learned = learned_, config, names, done](const MacroValues& values) {
                         config->learn(names, values);
                         if (!done(true)) learned();
                       });
    });
    const std::optional<bool> answered = co_await probe;
    patient = answered.has_value();
  }
}

PreparedUnitPtr UnitReader::updatedLatest() const {
  const PreparedUnit& latest = *latest_.prepared;
  const SourceFile* before = latest.fileAt(latestSource_);
  const SourcePtr now = project_.load(latestSource_, latest.unit.replacements).file;
  if (before == nullptr || !now || !isCurrent(latest, latestSource_)) return nullptr;
  if (sameText(before->text(), now->text())) return latest_.prepared;
  return latest.problem.empty() && keepsDirectives(*before, *now) ? withEditedBody(latest, now) : nullptr;
}

bool UnitReader::isCurrent(const PreparedUnit& prepared, const SourceId& except) const {
  return std::ranges::all_of(prepared.map.sources, [&](const SourcePtr& file) {
    return file->id().empty() || file->id() == except || sameText(file->text(), project_.textOf(file->id()));
  });
}

Task<FileSymbolsPtr> UnitReader::symbols(Lane lane, SymbolsRequest request, ParseInput input,
                                         PreparedUnit abridged) {
  if (!abridged.problem.empty()) co_return nullptr;
  auto asking = ask(lane, std::move(request), input, abridged);
  const std::shared_ptr<const Findings> findings = co_await asking;
  if (!findings) co_return nullptr;
  co_return std::make_shared<const FileSymbols>(std::move(abridged), findings, input.config->device());
}

std::string UnitReader::failureOf(const PreparedUnit& prepared) const {
  return fmt::format("{} could not be read: {}", prepared.unit.source.name(),
                     prepared.problem.empty() ? client_.problem() : prepared.problem);
}

}  // namespace oclsp::analysis
