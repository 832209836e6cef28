#include "lsp/language/reader.hpp"

#include <algorithm>
#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/language/code_edit.hpp"
#include "lsp/live/live_checks.hpp"

namespace oclsp::language {
namespace {

constexpr Milliseconds patience{5000};
constexpr Milliseconds patienceWhileOverdue{50};
constexpr size_t targetsKept = 32;

/// Whether the edit lies in a body that has no directives, so that includes lead where they did, and the
/// device need be asked nothing new.
bool keepsDirectives(const SourceFile& before, const SourceFile& now) {
  const CodeEdit edit(before, now);
  return edit.newFunction() != nullptr && !edit.newFunction()->hasDirectives &&
         !edit.oldFunction()->hasDirectives;
}

}  // namespace

Inquiry Subject::inquiryAbout(const Assembly& abridged, Lane lane) const {
  Inquiry inquiry = target->inquiryAbout(abridged, lane);
  inquiry.timeout = std::min<Milliseconds>(program->timeout, limits::analysisTime);
  return inquiry;
}

bool lacksHeader(const Assembly& assembly) {
  return std::ranges::any_of(assembly.includes,
                             [](const Include& include) { return include.live && include.target.empty(); });
}

Reader::Reader(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks,
               std::function<void(const std::string&)> notice)
    : loop_(loop), project_(project), devices_(devices), checks_(checks), client_(loop, std::move(notice)) {}

template <typename Result>
Callback<std::optional<Result>> Reader::briefly(Begin<Result> begin) {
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

Callback<std::optional<bool>> Reader::brieflyIndexed() {
  return briefly<bool>([this](std::function<bool(bool)> done) {
    project_.whenIndexed([learned = learned_, done] {
      if (!done(true)) learned();
    });
  });
}

std::shared_ptr<Target> Reader::targetFor(const DevicePtr& device, const Unit& unit) {
  if (targets_.size() > targetsKept) targets_.clear();
  std::shared_ptr<Target>& target = targets_[{device, joinOptions(unit.options)}];
  if (!target) target = std::make_shared<Target>(device, unit.options);
  return target;
}

Task<Subject> Reader::subjectFor(std::string path) {
  std::vector<ProgramPtr> programs = checks_.programsFor(path);
  // While the index is only brought up to date, a unit that has all of its headers need not wait for it.
  if (!project_.indexed() && project_.indexedOnce() && !programs.empty()) {
    project_.whenIndexed(learned_);
    auto attempt = subjectAmong(programs, path);
    Subject subject = co_await attempt;
    if (!lacksHeader(*subject.assembly)) co_return subject;
  }
  // Until the index is ready, a file may be taken for a program that is in fact a part of another.
  if (!project_.indexed()) {
    auto index = brieflyIndexed();
    co_await index;
    programs.clear();
  }
  auto task = subjectAmong(programs, path);
  co_return co_await task;
}

Task<Subject> Reader::subjectAmong(std::vector<ProgramPtr> programs, std::string path) {
  const auto ownsUnit = [&path](const Unit& unit) { return unit.path == path; };
  if (programs.empty()) programs = project_.programsFor(path);
  const ProgramPtr program =
      programs.empty() ? project_.configuration().programAlone(path) : programs.front();
  auto unit = std::ranges::find_if(program->units, ownsUnit);
  if (unit == program->units.end()) {
    unit = std::find_if(program->units.begin(), program->units.end() - 1,
                        [&](const Unit& candidate) { return project_.assemble(candidate)->reads(path); });
  }
  auto task = subjectOf(program, *unit, path);
  co_return co_await task;
}

Task<Subject> Reader::subjectOf(ProgramPtr program, Unit unit, std::string path) {
  auto selection = briefly<DevicePtr>([&](std::function<bool(DevicePtr)> done) {
    devices_.select(program->devices, [learned = learned_, done](const DeviceSelection& selected) {
      const DevicePtr device = selected.devices.empty() ? nullptr : selected.devices.front();
      if (!done(device) && device) learned();
    });
  });
  const std::optional<DevicePtr> device = co_await selection;
  const std::shared_ptr<Target> target = targetFor(device.value_or(nullptr), unit);
  const Subject& latest = latest_.subject;
  if (latest_.path == path && latest.target == target && latest.assembly->unit == unit &&
      isCurrent(*latest.assembly, path)) {
    const SourceFile* before = latest.assembly->fileAt(path);
    const SourcePtr now = project_.load(path, unit.replacements).file;
    if (path.empty() || (before != nullptr && now && sameText(before->text(), now->text())))
      co_return Subject{program, latest.assembly, target};
    if (before != nullptr && now && latest.assembly->problem.empty() && keepsDirectives(*before, *now)) {
      latest_.subject = {program, withEditedBody(*latest.assembly, now), target};
      co_return latest_.subject;
    }
  }
  for (bool patient = true;;) {
    AssemblyPtr assembly = project_.assemble(unit, {false, &target->macros()});
    const std::vector<std::string> names = target->unasked(*assembly, path);
    if (names.empty() && !lacksHeader(*assembly)) latest_ = {path, {program, assembly, target}};
    if (names.empty() || !patient) co_return Subject{program, std::move(assembly), target};
    auto probe = briefly<bool>([&](std::function<bool(bool)> done) {
      devices_.macros(target->device(), joinOptions(unit.options), names,
                      [learned = learned_, target, names, done](const MacroValues& values) {
                        target->learn(names, values);
                        if (!done(true)) learned();
                      });
    });
    const std::optional<bool> answered = co_await probe;
    patient = answered.has_value();
  }
}

bool Reader::isCurrent(const Assembly& assembly, std::string_view except) const {
  return std::ranges::all_of(assembly.map.sources, [&](const SourcePtr& file) {
    return file->path().empty() || file->path() == except ||
           sameText(file->text(), project_.textOf(file->path()));
  });
}

bool Reader::hasSameSetting(const std::string& path, const ProgramPtr& program,
                            const DevicePtr& device) const {
  const std::vector<ProgramPtr> programs = checks_.programsFor(path);
  const std::vector<DevicePtr> devices = checks_.devicesFor(path);
  if (!programs.empty() && programs.front() != program && *programs.front() != *program) return false;
  return devices.empty() || !device || devices.front()->address == device->address;
}

bool Reader::holdsBeyond(const Subject& subject, const std::string& path) const {
  const DevicePtr& device = subject.target->device();
  return (device || checks_.devicesFor(path).empty()) && hasSameSetting(path, subject.program, device) &&
         !lacksHeader(*subject.assembly) && isCurrent(*subject.assembly, path);
}

Task<std::shared_ptr<const Target>> Reader::targetOf(std::string path) {
  const Subject& latest = latest_.subject;
  if (latest_.path == path && latest.target->device() && !checks_.devicesFor(path).empty() &&
      hasSameSetting(path, latest.program, latest.target->device())) {
    co_return latest.target;
  }
  auto preparing = subjectFor(path);
  const Subject subject = co_await preparing;
  co_return subject.target;
}

Task<SurveyPtr> Reader::survey(Subject subject, Assembly abridged, Inquiry inquiry) {
  if (!abridged.problem.empty()) co_return nullptr;
  auto asking = ask(inquiry);
  const std::optional<std::string> answer = co_await asking;
  std::optional<Findings> findings = answer ? restored<Findings>(*answer) : std::nullopt;
  if (!findings) co_return nullptr;
  co_return std::make_shared<const Survey>(std::move(abridged), std::move(*findings),
                                           subject.target->device());
}

Callback<std::optional<std::string>> Reader::ask(const Inquiry& inquiry) {
  return Callback<std::optional<std::string>>(
      [this, inquiry](ClangClient::Answered done) { return client_.ask(inquiry, std::move(done)); });
}

Callback<bool> Reader::indexed() {
  return Callback<bool>([this](std::function<void(bool)> done) {
    project_.whenIndexed([done] { done(true); });
    return Ticket();
  });
}

Callback<bool> Reader::yield() {
  return Callback<bool>([this](std::function<void(bool)> done) {
    loop_.post([done] { done(true); });
    return Ticket();
  });
}

}  // namespace oclsp::language
