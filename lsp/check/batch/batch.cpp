#include "lsp/check/batch/batch.hpp"

#include <algorithm>
#include <iterator>
#include <thread>
#include <tuple>
#include <utility>

#include "lsp/check/failures.hpp"

namespace oclsp {
namespace {

bool isOutdatedBy(const ProgramResult& result, const SourceId& source, size_t hash, bool onDisk) {
  return result.differsIn(source, hash) || (onDisk && result.mayDependOn(source));
}

/// What stays the same about a build when its settings change.
std::tuple<SourceId, std::string, DeviceAddress> identityOf(const Builder& builder) {
  return {builder.program->units.front().source, builder.program->variant, builder.device->address};
}

/// Its hash matches no text, so any write to the file outdates it.
ProgramResult resultOfException(const Builder& builder, const std::string& message) {
  const PreparedUnit unit{.unit = builder.program->units.front()};
  ProgramResult result{builder, internalError(unit, message).diagnostics};
  result.files.try_emplace(unit.unit.source.document());
  return result;
}

}  // namespace

unsigned defaultJobs() {
  return std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
}

void Batch::run(std::vector<ProgramPtr> programs, BatchOptions options, std::function<void()> finished) {
  options_ = std::move(options);
  finished_ = std::move(finished);
  const auto selected = [this, programs](SelectionsByQuery selections) {
    selecting_.reset();
    selections_ = std::move(selections);
    replaceJobs(programs);
    startRun();
  };
  const auto selectNone = [programs](const std::string& message) {
    SelectionsByQuery selections;
    for (const ProgramPtr& program : programs)
      selections[program->devices].error = "internal error: " + message;
    return selections;
  };
  selecting_ = selectAll(&compiler_, programs).start(loop_, selected, selectNone);
}

void Batch::cancel() {
  selecting_.reset();
  waiting_.clear();
  total_ = done_ = 0;
  for (BatchJob& job : jobs_) {
    job.running.reset();
    job.due = false;
  }
}

bool Batch::outdate(const SourceId& source, bool onDisk) {
  std::optional<size_t> hash;
  bool any = false;
  for (BatchJob& job : jobs_) {
    if (job.running) job.changedMeanwhile[source] |= onDisk;
    if (!job.result) continue;
    // Most files that change on disk are no part of any program, and are not read.
    if (!hash && job.result->files.contains(source)) hash = hashOf(project_.textOf(source));
    if (isOutdatedBy(*job.result, source, hash.value_or(0), onDisk)) any = job.outdated = job.due = true;
  }
  return any;
}

void Batch::outdateAll() {
  cancel();
  for (BatchJob& job : jobs_) job.due = true;
}

bool Batch::outdateUnavailable(const SourceId& source) {
  bool any = false;
  for (BatchJob& job : jobs_) {
    if (job.result && job.result->unavailable && job.result->files.contains(source))
      any = job.outdated = job.due = true;
  }
  return any;
}

void Batch::suspect(const std::function<bool(const ProgramResult&)>& mayDiffer) {
  for (BatchJob& job : jobs_)
    job.suspect = job.suspect || job.running || (job.result && mayDiffer(*job.result));
}

bool Batch::hasSuspects() const {
  return std::ranges::any_of(jobs_, &BatchJob::awaitsComparing);
}

bool Batch::compareNext() {
  const auto job = std::ranges::find_if(jobs_, &BatchJob::awaitsComparing);
  if (job == jobs_.end()) return false;
  job->suspect = false;
  job->outdated = job->due = !job->result->hasSameInput();
  return job->outdated;
}

std::map<SourceId, size_t> Batch::outdatedFiles() const {
  std::map<SourceId, size_t> files;
  for (const BatchJob& job : jobs_) {
    if (!job.outdated) continue;
    for (const Unit& unit : job.builder.program->units) ++files[unit.source.document()];
    for (const Diagnostic& diagnostic : job.result->diagnostics)
      ++files[diagnostic.location.source.document()];
  }
  return files;
}

std::vector<Diagnostic> Batch::currentDiagnosticsIn(const SourceId& source) const {
  std::vector<Diagnostic> found;
  for (const BatchJob& job : jobs_) {
    if (!job.result || job.outdated) continue;
    std::ranges::copy_if(job.result->diagnostics, std::back_inserter(found),
                         [&](const Diagnostic& each) { return each.location.source.document() == source; });
  }
  return found;
}

std::set<Path> Batch::foldersRead() const {
  std::set<Path> folders;
  for (const BatchJob& job : jobs_) {
    if (!job.result) continue;
    for (const auto& [source, file] : job.result->files) {
      if (source.isFile()) folders.insert(source.file().parent());
    }
  }
  return folders;
}

bool Batch::hasWork() const {
  return std::ranges::any_of(jobs_, &BatchJob::due);
}

BatchResult Batch::result() const {
  BatchResult batch;
  for (const auto& [query, selection] : selections_) {
    for (const std::string& warning : selection.warnings) batch.notices.insert("warning: " + warning);
    if (selection.devices.empty()) {
      batch.notices.insert(selection.error);
      batch.report.complete = false;
    }
  }
  std::vector<const ProgramResult*> results;
  for (const BatchJob& job : jobs_) {
    addDevice(batch.devices, job.builder.device);
    if (job.result) results.push_back(&*job.result);
  }
  // A program that has not been built may yet read what the others skip.
  const bool allBuilt = results.size() == jobs_.size();
  const std::set<SourceId> none;
  batch.report.complete = batch.report.complete && allBuilt;
  addResults(batch, results, allBuilt ? options_.wantedFiles : none);
  return batch;
}

Task<Batch::SelectionsByQuery> Batch::selectAll(Compiler* compiler, std::vector<ProgramPtr> programs) {
  SelectionsByQuery selections;
  for (const ProgramPtr& program : programs) {
    if (selections.contains(program->devices)) continue;
    Callback<DeviceSelection> selected([&](auto done) { compiler->select(program->devices, done); });
    DeviceSelection selection = co_await selected;
    selections.emplace(program->devices, std::move(selection));
  }
  co_return selections;
}

void Batch::replaceJobs(const std::vector<ProgramPtr>& programs) {
  waiting_.clear();
  std::list<BatchJob> before = std::exchange(jobs_, {});
  std::multimap<std::tuple<SourceId, std::string, DeviceAddress>, std::list<BatchJob>::iterator> known;
  for (auto job = before.begin(); job != before.end(); ++job) known.emplace(identityOf(job->builder), job);

  for (const ProgramPtr& program : programs) {
    for (const DevicePtr& device : selections_.at(program->devices).devices) {
      const Builder builder{&loop_, &project_,           &compiler_, program,
                            device, Urgency::Background, nullptr,    linter_};
      const auto [old, end] = known.equal_range(identityOf(builder));
      if (old == end) {
        jobs_.push_back({builder});
        continue;
      }
      jobs_.splice(jobs_.end(), before, old->second);
      known.erase(old);
      BatchJob& job = jobs_.back();
      // A device is another object once its driver has been restarted, which ends the builds on it.
      if (*job.builder.program != *program || job.builder.device != device) {
        job.running.reset();
        job.outdated = job.result.has_value();
        job.due = job.due || job.outdated;
      }
      job.builder = builder;
    }
  }
}

void Batch::startRun() {
  std::map<DeviceAddress, unsigned> running;
  total_ = done_;
  for (BatchJob& job : jobs_) {
    const DeviceAddress& address = job.builder.device->address;
    if (job.running) {
      ++running[address];
    } else if (job.due) {
      waiting_[address].push_back(&job);
    } else {
      continue;
    }
    ++total_;
  }
  if (done_ < total_) options_.progress(done_, total_);
  for (auto& [address, queue] : waiting_) {
    // Programs that had diagnostics go first, since the user is probably fixing those.
    std::ranges::stable_partition(
        queue, [](const BatchJob* job) { return job->result && !job->result->diagnostics.empty(); });
    // One more than can build is kept ready, so that no worker waits for a unit to be prepared.
    for (unsigned lane = running[address]; lane <= options_.jobs; ++lane) startNext(address);
  }
  finishIfDone();
}

void Batch::startNext(const DeviceAddress& address) {
  std::deque<BatchJob*>& queue = waiting_[address];
  if (queue.empty()) return;
  BatchJob& job = *queue.front();
  queue.pop_front();
  const bool link = options_.link && (options_.resources || job.builder.program->linkTime != LinkTime::Never);
  job.changedMeanwhile.clear();
  job.suspect = false;
  const auto done = [this, &job](ProgramResult result) { collect(job, std::move(result)); };
  job.running = checkProgram(job.builder, link, options_.resources)
                    .start(loop_, done, std::bind_front(resultOfException, job.builder));
}

void Batch::collect(BatchJob& job, ProgramResult result) {
  job.running.reset();
  job.due = job.outdated = std::ranges::any_of(job.changedMeanwhile, [&](const auto& change) {
    const auto& [source, onDisk] = change;
    return isOutdatedBy(result, source, result.files.contains(source) ? hashOf(project_.textOf(source)) : 0,
                        onDisk);
  });
  job.result = std::move(result);
  options_.progress(++done_, total_);
  startNext(job.builder.device->address);
  finishIfDone();
}

void Batch::finishIfDone() {
  if (done_ < total_ || selecting_) return;
  total_ = done_ = 0;
  std::exchange(finished_, nullptr)();
}

BatchResult checkPrograms(EventLoop& loop, Project& project, Compiler& compiler, Linter& linter,
                          const std::vector<ProgramPtr>& programs, const BatchOptions& options) {
  compiler.configure(project.configuration().compilerSettings());
  Batch batch(loop, project, compiler, &linter);
  batch.run(programs, options, [&loop] { loop.stop(); });
  loop.run();
  return batch.result();
}

}  // namespace oclsp
