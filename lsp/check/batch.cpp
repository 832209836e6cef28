#include "lsp/check/batch.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <tuple>

#include "lsp/check/assembler.hpp"
#include "lsp/check/bisect.hpp"
#include "lsp/check/compile.hpp"
#include "lsp/check/coverage.hpp"
#include "lsp/check/link.hpp"
#include "lsp/check/unchecked.hpp"

namespace oclsp {
namespace {

struct Checked {
  std::vector<AssemblyPtr> units;
  LinkVerdict verdict;
};

Task<Checked> checkProgram(Builder builder, bool link, bool resources) {
  Checked checked;
  for (const Unit& unit : builder.program->units) {
    Assembler assembler(builder, unit);
    AssemblyPtr assembly = assembler.assemble();
    assembly = co_await assembler.complete(assembly);
    checked.units.push_back(assembly);
  }
  LinkVerdict& verdict = checked.verdict;
  if (link) {
    verdict = co_await linkProgram(builder, checked.units, resources);
  } else {
    for (const AssemblyPtr& unit : checked.units) {
      Verdict compiled = co_await compileWhole(builder, unit);
      verdict.compiles.push_back(std::move(compiled));
    }
  }
  for (Verdict& compiled : verdict.compiles) compiled = co_await bisect(builder, compiled);
  verdict.link = co_await bisect(builder, verdict.link);
  co_return checked;
}

class Batch {
 public:
  Batch(EventLoop& loop, Project& project, const BatchOptions& options)
      : loop_(loop), project_(project), options_(options), devices_(loop, {.jobs = options.jobs}) {
    devices_.setRemotes(project.configuration().remotes());
  }

  BatchResult run(const std::vector<ProgramPtr>& programs) && {
    for (const ProgramPtr& program : programs) {
      for (const DevicePtr& device : select(program->devices)) {
        waiting_[device->address].push_back({&loop_, &project_, &devices_, program, device});
        ++total_;
      }
    }
    if (total_ > 0) {
      options_.progress(0, total_);
      // One more than can build is kept ready, so that no worker waits for assembling.
      for (auto& [address, queue] : waiting_) {
        for (unsigned lane = 0; lane <= options_.jobs; ++lane) startNext(queue);
      }
      loop_.run();
    }
    Report& report = result_.report;
    for (auto& [path, warnings] : skipped_) {
      if (!read_.contains(path)) std::ranges::move(warnings, std::back_inserter(report.diagnostics));
    }
    report.complete = report.complete && std::ranges::none_of(report.diagnostics, preventsCheck);
    report.diagnostics = coverage_.merge(std::move(report.diagnostics));
    std::ranges::sort(report.kernels, {}, [](const KernelReport& kernel) {
      return std::tie(kernel.location.path, kernel.location.span, kernel.facts.name, kernel.variant,
                      kernel.device->address);
    });
    return std::move(result_);
  }

 private:
  const std::vector<DevicePtr>& select(const DeviceQuery& query) {
    const auto [entry, isNew] = selections_.try_emplace(query);
    if (!isNew) return entry->second;
    devices_.select(query, [this, &selected = entry->second](const DeviceSelection& selection) {
      selected = selection.devices;
      for (const std::string& warning : selection.warnings) result_.notices.insert("warning: " + warning);
      if (selected.empty()) {
        result_.notices.insert(selection.error);
        result_.report.complete = false;
      }
      for (const DevicePtr& device : selected) addDevice(result_.devices, device);
      loop_.stop();
    });
    loop_.run();
    return entry->second;
  }

  void startNext(std::deque<Builder>& queue) {
    if (queue.empty()) return;
    const Builder builder = std::move(queue.front());
    queue.pop_front();
    const bool link = options_.link && (options_.resources || builder.program->linkTime != LinkTime::Never);
    const size_t number = started_++;
    running_[number] = checkProgram(builder, link, options_.resources)
                           .start(loop_, [this, builder, number, &queue](Checked checked) {
                             running_.erase(number);
                             collect(builder, std::move(checked));
                             options_.progress(++done_, total_);
                             startNext(queue);
                             if (done_ == total_) loop_.stop();
                           });
  }

  void noteWantedFiles(const Builder& builder, const Assembly& unit) {
    for (const SourcePtr& file : unit.map.sources) {
      const std::string& path = file->path();
      if (!options_.wantedFiles.contains(path) || read_.contains(path)) continue;
      std::vector<Diagnostic> warnings = skippedFile(builder, unit, path);
      if (warnings.empty()) read_.insert(path);
      std::ranges::move(warnings, std::back_inserter(skipped_[path]));
    }
  }

  void collect(const Builder& builder, Checked checked) {
    for (const AssemblyPtr& unit : checked.units) {
      coverage_.add(builder, *unit);
      noteWantedFiles(builder, *unit);
    }
    checked.verdict.compiles.push_back(std::move(checked.verdict.link));
    for (Verdict& verdict : checked.verdict.compiles) {
      std::ranges::move(verdict.diagnostics, std::back_inserter(result_.report.diagnostics));
    }
    if (options_.resources)
      std::ranges::move(checked.verdict.kernels, std::back_inserter(result_.report.kernels));
  }

  EventLoop& loop_;
  Project& project_;
  const BatchOptions& options_;
  Devices devices_;
  std::map<DeviceQuery, std::vector<DevicePtr>> selections_;
  std::map<DeviceAddress, std::deque<Builder>> waiting_;
  std::map<size_t, Ticket> running_;
  CoverageMap coverage_;
  /// Of the wanted files, those that some unit has read, and the warnings from those units that have not.
  std::set<std::string> read_;
  std::map<std::string, std::vector<Diagnostic>> skipped_;
  BatchResult result_;
  size_t total_ = 0;
  size_t started_ = 0;
  size_t done_ = 0;
};

}  // namespace

BatchResult checkPrograms(EventLoop& loop, Project& project, const std::vector<ProgramPtr>& programs,
                          const BatchOptions& options) {
  return Batch(loop, project, options).run(programs);
}

}  // namespace oclsp
