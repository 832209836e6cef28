#include "lsp/live/roster.hpp"

#include <algorithm>
#include <utility>

#include "lsp/check/inputs.hpp"
#include "lsp/project/file_role.hpp"

namespace oclsp {
namespace {

/// A kernel file may be a part of another, which only the index knows. A driver takes this long to start.
constexpr Milliseconds indexGraceTime{250};

}  // namespace

Roster::Roster(EventLoop& loop, Project& project, Devices& devices, Hooks hooks)
    : project_(project), devices_(devices), hooks_(std::move(hooks)), indexGrace_(loop) {}

void Roster::reset() {
  for (auto& [path, file] : files_) file = {};
  checks_.clear();
  selections_ = std::make_shared<Selections>();
}

void Roster::retryDevices() {
  const size_t failed = std::erase_if(
      *selections_, [](const auto& entry) { return entry.second && entry.second->devices.empty(); });
  // A driver may have been installed since, and only a restart looks for drivers again.
  if (failed > 0 && selections_->empty()) devices_.restart();
  // A remote that could not be reached is a warning while another device is there.
  for (const auto& [query, selection] : *selections_) {
    if (selection && !selection->warnings.empty()) select(query);
  }
}

void Roster::refresh() {
  project_.configuration().refresh();
  if (Remotes remotes = project_.configuration().remotes(); remotes != remotes_) {
    remotes_ = std::move(remotes);
    reset();
    devices_.setRemotes(remotes_);
  }
  if (const bool confined = project_.configuration().confines(); confined != confined_) {
    confined_ = confined;
    reset();
    devices_.setConfinement(confined_);
  }
  for (const std::string& warning : project_.indexWarnings()) hooks_.notice(Severity::Warning, warning);
  for (auto& [path, file] : files_) {
    if (canPlace(path, file)) place(path, file);
  }
  std::erase_if(checks_, [](const CheckPtr& check) { return check.use_count() == 1; });

  if (indexOverdue_ || files_.empty() || project_.indexed()) return;
  indexOverdue_ = std::make_shared<bool>(false);
  indexGrace_.start(indexGraceTime, [this] {
    *indexOverdue_ = true;
    hooks_.outdated();
  });
  project_.whenIndexed([this, alive = std::weak_ptr(indexOverdue_)] {
    if (alive.expired()) return;
    indexOverdue_.reset();
    indexGrace_.cancel();
    hooks_.outdated();
  });
}

bool Roster::isWaiting() const {
  return indexOverdue_ || std::ranges::any_of(files_, [](const auto& entry) { return !entry.second.placed; });
}

const Roster::OpenFile* Roster::find(const std::string& path) const {
  const auto found = files_.find(path);
  return found == files_.end() ? nullptr : &found->second;
}

bool Roster::canPlace(const std::string& path, const OpenFile& file) {
  if (project_.indexed()) return true;
  const SourcePtr source = project_.load(path).file;
  if (!source || !definesKernel(*source) || !project_.standsAlone(path)) return false;
  if (indexOverdue_ && *indexOverdue_) return true;
  if (!file.placed) selectionFor(project_.configuration().programAlone(path)->devices);
  return false;
}

void Roster::place(const std::string& path, OpenFile& file) {
  OpenFile next{
      .placed = true, .standsAlone = project_.standsAlone(path), .programs = project_.programsFor(path)};
  keepVariant(next.programs, variant_);
  if (!next.programs.empty())
    next.problems = project_.configuration().problemsFor(next.programs.front()->units.front().path);
  if (isSettingsFile(path)) next.problems = project_.configuration().problemsFor(path);
  for (const Diagnostic& problem : next.problems) {
    if (!problem.placed) hooks_.notice(problem.severity, problem.message);
  }

  for (const ProgramPtr& program : hasErrors(next.problems) ? std::vector<ProgramPtr>() : next.programs) {
    const DeviceSelection* selection = selectionFor(program->devices);
    if (selection == nullptr) {
      next.placed = false;
      continue;
    }
    if (selection->devices.empty()) next.noDevice = selection->error;
    for (const DevicePtr& device : selection->devices) next.checks.push_back(checkFor(program, device));
  }
  file = std::move(next);
}

const DeviceSelection* Roster::selectionFor(const DeviceQuery& query) {
  const auto [entry, isNew] = selections_->try_emplace(query);
  if (isNew) select(query);
  return entry->second ? &*entry->second : nullptr;
}

void Roster::select(const DeviceQuery& query) {
  devices_.select(query, [this, query, weak = std::weak_ptr(selections_)](const DeviceSelection& selection) {
    const auto selections = weak.lock();
    if (!selections) return;
    (*selections)[query] = selection;
    for (const std::string& warning : selection.warnings) hooks_.notice(Severity::Warning, warning);
    if (selection.devices.empty()) hooks_.notice(Severity::Error, selection.error);
    hooks_.outdated();
  });
}

CheckPtr Roster::checkFor(const ProgramPtr& program, const DevicePtr& device) {
  const auto found = std::ranges::find_if(checks_, [&](const CheckPtr& check) {
    return check->builder().device->address == device->address && *check->builder().program == *program;
  });
  return found != checks_.end() ? *found : checks_.emplace_back(hooks_.makeCheck(program, device));
}

}  // namespace oclsp
