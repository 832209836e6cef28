#include "lsp/check/live/open_checks.hpp"

#include <utility>

#include "lsp/check/batch/inputs.hpp"
#include "lsp/workspace/file_role.hpp"

namespace oclsp {
namespace {

/// How long a kernel file waits for the index, which alone knows whether another file includes it. A driver
/// takes about as long to start.
constexpr Milliseconds indexGraceTime{250};
/// After this, a file that has no error without the host's options is shown as clean meanwhile.
constexpr Milliseconds inferenceGraceTime{2500};

}  // namespace

OpenChecks::OpenChecks(EventLoop& loop, Project& project, Compiler& compiler, BuildInference& inference,
                       OpenCheckHooks hooks)
    : project_(project),
      compiler_(compiler),
      inference_(inference),
      hooks_(std::move(hooks)),
      indexGrace_(loop),
      inferenceGrace_(loop) {}

void OpenChecks::reset() {
  for (auto& [source, file] : files_) file = {};
  checks_.clear();
  selections_ = std::make_shared<PendingSelections>();
}

void OpenChecks::retryDevices() {
  const size_t failed = std::erase_if(
      *selections_, [](const auto& entry) { return entry.second && entry.second->devices.empty(); });
  // A driver may have been installed since, and only a restart looks for drivers again.
  if (failed > 0 && selections_->empty()) compiler_.restart();
  // A remote that could not be reached is a warning while another device is there.
  for (const auto& [query, selection] : *selections_) {
    if (selection && !selection->warnings.empty()) select(query);
  }
}

void OpenChecks::refresh() {
  project_.configuration().refresh();
  const CompilerSettings wanted = project_.configuration().compilerSettings();
  if (std::exchange(configured_, wanted) != wanted) {
    reset();
    compiler_.configure(wanted);
  }
  for (const std::string& warning : project_.indexWarnings()) hooks_.notice(Severity::Warning, warning);
  for (auto& [source, file] : files_) {
    if (canResolve(source, file)) resolve(source, file);
  }
  std::erase_if(checks_, [](const CheckPtr& check) { return check.use_count() == 1; });
  if (!inference_.isBusy()) {
    inferenceGrace_.cancel();
    inferenceOverdue_ = false;
  }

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

bool OpenChecks::isWaiting() const {
  return indexOverdue_ ||
         std::ranges::any_of(files_, [](const auto& entry) { return !entry.second.resolved; });
}

const OpenFile* OpenChecks::find(const SourceId& source) const {
  const auto found = files_.find(source);
  return found == files_.end() ? nullptr : &found->second;
}

bool OpenChecks::canResolve(const SourceId& source, const OpenFile& file) {
  if (!project_.hosts().isCurrent(source)) return false;
  if (project_.indexed()) return true;
  if (project_.hosts().hasStrings(source) && !isCOrCpp(project_.hosts().languageOf(source))) return true;
  const SourcePtr loaded = project_.load(source).file;
  if (!loaded || !definesKernel(*loaded) || !project_.standsAlone(source)) return false;
  if (indexOverdue_ && *indexOverdue_) return true;
  // The driver starts meanwhile. The headers are read only after that, so as not to keep it waiting.
  const ProgramPtr alone = project_.configuration().programAlone(source);
  if (!file.resolved && selectionFor(alone->devices) != nullptr) project_.prepare(alone->units.front());
  return false;
}

void OpenChecks::resolve(const SourceId& source, OpenFile& file) {
  const bool isSettled = inference_.isSettled(source, Urgency::Keystroke);
  if (!isSettled && !file.resolved && project_.indexed() && !inferenceOverdue_) {
    selectionFor(project_.configuration().programAlone(source)->devices);
    if (inferenceGrace_.pending()) return;
    inferenceGrace_.start(inferenceGraceTime, [this] {
      inferenceOverdue_ = true;
      hooks_.outdated();
    });
    return;
  }
  OpenFile next{.resolved = true,
                .isProvisional = !isSettled,
                .standsAlone = project_.standsAlone(source),
                .programs = project_.programsFor(source)};
  keepVariant(next.programs, variant_);
  if (!next.programs.empty())
    next.problems = project_.configuration().problemsFor(next.programs.front()->units.front().source);
  const SourcePtr unused = next.programs.empty() ? project_.load(source).file : nullptr;
  next.hasKernelMacro = unused && marksKernelsWithMacro(*unused);
  if (isSettingsFile(source.file()) || next.hasKernelMacro)
    next.problems = project_.configuration().problemsFor(source);
  for (const Diagnostic& problem : next.problems) {
    if (!problem.placed) hooks_.notice(problem.severity, problem.message);
  }

  for (const ProgramPtr& program : hasErrors(next.problems) ? std::vector<ProgramPtr>() : next.programs) {
    const DeviceSelection* selection = selectionFor(program->devices);
    if (selection == nullptr) {
      next.resolved = false;
      continue;
    }
    if (selection->devices.empty()) next.noDevice = selection->error;
    for (const DevicePtr& device : selection->devices) next.checks.push_back(checkFor(program, device));
  }
  file = std::move(next);
}

const DeviceSelection* OpenChecks::selectionFor(const DeviceQuery& query) {
  const auto [entry, isNew] = selections_->try_emplace(query);
  if (isNew) select(query);
  return entry->second ? &*entry->second : nullptr;
}

void OpenChecks::select(const DeviceQuery& query) {
  compiler_.select(query, [this, query, weak = std::weak_ptr(selections_)](const DeviceSelection& selection) {
    const auto selections = weak.lock();
    if (!selections) return;
    (*selections)[query] = selection;
    for (const std::string& warning : selection.warnings) hooks_.notice(Severity::Warning, warning);
    if (selection.devices.empty()) hooks_.notice(Severity::Error, selection.error);
    hooks_.outdated();
  });
}

CheckPtr OpenChecks::checkFor(const ProgramPtr& program, const DevicePtr& device) {
  const auto found = std::ranges::find_if(checks_, [&](const CheckPtr& check) {
    return check->builder().device->address == device->address && *check->builder().program == *program;
  });
  return found != checks_.end() ? *found : checks_.emplace_back(hooks_.makeCheck(program, device));
}

}  // namespace oclsp
