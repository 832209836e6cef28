#include "lsp/check/inference/build_inference.hpp"

#include <algorithm>
#include <utility>

#include "lsp/check/inference/variant_search.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/inference/evidence_search.hpp"

namespace oclsp {
namespace {

/// What is learned about one file may lead to another, such as the kernel that a fragment is joined to.
constexpr int mostSettlingRounds = 4;

}  // namespace

std::vector<SourceId> BuildInference::subjectsOf(const SourceId& source, UserCount users) {
  Configuration& configuration = project_.configuration();
  std::vector<SourceId> subjects;
  const auto add = [&](const SourceId& file) {
    if (file.isFile() && !file.isRegion() && std::ranges::count(subjects, file) == 0 &&
        configuration.infers(file) && !hasErrors(configuration.problemsFor(file)))
      subjects.push_back(file);
  };
  for (const ProgramPtr& program :
       users == UserCount::All ? project_.allProgramsFor(source) : project_.programsFor(source))
    add(program->units.front().source);
  if (const InferredBuildPtr own = configuration.inferredFor(source).front(); own && !own->user.empty()) {
    add(source);
    add(own->user);
  }
  return subjects;
}

bool BuildInference::isCurrent(const SourceId& source, const Subject& subject) {
  Configuration& configuration = project_.configuration();
  return subject.program && !subject.wasWritten && subject.hostChanges == project_.hostClues().changes() &&
         *subject.program == *configuration.programWith(source, nullptr) &&
         subject.usual == configuration.usualFragments(source);
}

bool BuildInference::want(const SourceId& source, Urgency urgency) {
  Subject& subject = subjects_[source];
  if (subject.search) return true;
  if (isCurrent(source, subject)) return false;
  // One more than can build is kept ready, so that no worker waits for a host to be parsed.
  if (urgency != Urgency::Background || running_ <= jobs_) {
    start(source, subject.isKnown ? Urgency::Background : urgency);
  } else if (!std::exchange(subject.isQueued, true)) {
    queue_.push_back(source);
  }
  return true;
}

bool BuildInference::isSettled(const SourceId& source, Urgency urgency) {
  bool isKnown = true;
  for (const SourceId& subject : subjectsOf(source, UserCount::One)) {
    want(subject, urgency);
    isKnown = isKnown && subjects_[subject].isKnown;
  }
  return isKnown;
}

Task<bool> BuildInference::settle(std::vector<SourceId> sources, UserCount users) {
  Yield yield(loop_);
  for (int round = 0; round < mostSettlingRounds; ++round) {
    std::set<SourceId> pending;
    for (const SourceId& source : sources) {
      co_await yield;
      for (const SourceId& subject : subjectsOf(source, users)) {
        if (want(subject, Urgency::Background)) pending.insert(subject);
      }
    }
    if (pending.empty()) break;
    for (const SourceId& source : pending) {
      Subject& subject = subjects_[source];
      Callback<bool> learned([&subject](auto done) { subject.waiting.push_back(std::move(done)); });
      if (subject.search || subject.isQueued) co_await learned;
    }
  }
  co_return true;
}

void BuildInference::cancelBackground() {
  for (const SourceId& source : std::exchange(queue_, {})) subjects_[source].isQueued = false;
}

void BuildInference::start(const SourceId& source, Urgency urgency) {
  Subject& subject = subjects_[source];
  const ProgramPtr program = project_.configuration().programWith(source, nullptr);
  const bool isUnchanged =
      !std::exchange(subject.wasWritten, false) && subject.program && *subject.program == *program;
  subject.program = program;
  subject.hostChanges = project_.hostClues().changes();
  subject.usual = project_.configuration().usualFragments(source);
  if (std::exchange(subject.isQueued, false)) queue_.erase(std::ranges::find(queue_, source));
  ++running_;
  const Builder builder{&loop_, &project_, &compiler_, program, nullptr, urgency};
  subject.search = search(builder, subject.builds, isUnchanged)
                       .start(loop_, std::bind_front(&BuildInference::finish, this, source),
                              [](const std::string&) { return std::vector<InferredBuildPtr>(); });
}

Task<std::vector<InferredBuildPtr>> BuildInference::search(Builder builder,
                                                           std::vector<InferredBuildPtr> before,
                                                           bool isUnchanged) {
  const SourceId source = builder.program->units.front().source;
  // The driver starts while the hosts are read.
  compiler_.select(builder.program->devices, [](const DeviceSelection&) {});
  const EvidencePtr evidence = co_await findEvidence(&project_, source);
  if (evidence->empty()) co_return std::vector<InferredBuildPtr>();
  if (isUnchanged && !before.empty() && *before.front()->evidence == *evidence) co_return before;

  Callback<DeviceSelection> selecting([&](auto done) { compiler_.select(builder.program->devices, done); });
  const DeviceSelection selection = co_await selecting;
  if (selection.devices.empty()) co_return std::vector<InferredBuildPtr>();
  builder.device = selection.devices.front();
  std::vector<InferredBuildPtr> builds = co_await findBuilds(builder, evidence, before);
  if (!evidence->followers.empty() && builds.front()->user.empty()) {
    InferredBuild first = *builds.front();
    first.user = evidence->followers.front();
    builds.front() = std::make_shared<const InferredBuild>(std::move(first));
  }
  co_return builds;
}

void BuildInference::finish(const SourceId& source, std::vector<InferredBuildPtr> builds) {
  Subject& subject = subjects_[source];
  const auto isSame = [](const InferredBuildPtr& left, InferredBuildPtr right) {
    InferredBuild other = *right;
    other.evidence = *left->evidence == *right->evidence ? left->evidence : right->evidence;
    return *left == other;
  };
  const bool differs = !std::ranges::equal(subject.builds, builds, isSame);
  if (differs) subject.builds = std::move(builds);
  project_.configuration().setInferred(source, subject.builds);
  subject.isKnown = true;
  subject.files = {source};
  subject.lacksInclude = false;
  for (const InferredBuildPtr& build : subject.builds) {
    const PreparedUnitPtr unit =
        project_.prepare(project_.configuration().programWith(source, build)->units.front());
    for (const SourcePtr& file : unit->map.sources) subject.files.insert(file->id());
    for (const HostSource& each : build->evidence->sources) subject.files.insert(each.fragment.source);
    subject.lacksInclude = subject.lacksInclude || project_.lacksInclude(*unit);
  }
  subject.search.reset();
  --running_;
  while (running_ <= jobs_ && !queue_.empty()) start(SourceId(queue_.front()), Urgency::Background);
  if (onLearned) onLearned(differs);
  for (const auto& done : std::exchange(subject.waiting, {})) done(true);
}

void BuildInference::written(const SourceId& file) {
  for (auto& [source, subject] : subjects_)
    subject.wasWritten = subject.wasWritten || subject.files.contains(file) ||
                         (subject.lacksInclude && isIncludable(file.name()));
}

bool BuildInference::mayRestOn(const SourceId& file) const {
  return !subjects_.empty() && isSurveyed(file.name());
}

void BuildInference::outdateAll() {
  for (auto& [source, subject] : subjects_) subject.wasWritten = true;
}

}  // namespace oclsp
