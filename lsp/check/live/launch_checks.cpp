#include "lsp/check/live/launch_checks.hpp"

#include <algorithm>
#include <utility>

#include "lsp/check/launches/launch_warnings.hpp"
#include "lsp/check/rebase.hpp"

namespace oclsp {
namespace {

/// A keystroke's compile goes first.
constexpr Milliseconds launchCheckDelay{60};

bool hasLaunches(const HostFilePtr& host) {
  return host && (!host->facts().mentions.empty() || !host->facts().problem.empty());
}

}  // namespace

void LaunchChecks::outdate() {
  const auto isHost = [&](const auto& open) { return hasLaunches(project_.hosts().find(open.first)); };
  if (shown_.empty() && std::ranges::none_of(openChecks_.files(), isHost)) return;
  running_.reset();
  pause_.start(launchCheckDelay, [this] {
    running_ = checkAll().start(loop_, std::bind_front(&LaunchChecks::show, this),
                                [](const std::string&) { return Warnings(); });
  });
}

void LaunchChecks::edited(const SourceId& document) {
  outdate();
  const auto shown = shown_.find(document);
  if (shown == shown_.end() || shown->second.empty()) return;
  const FileEdit edit(document, *shown->second.front().location.text, project_.textOf(document));
  for (Diagnostic& warning : std::exchange(shown->second, {})) {
    if (std::optional<Diagnostic> moved = edit.rebase(std::move(warning)))
      shown->second.push_back(std::move(*moved));
  }
  producer_.replace(document, shown->second);
}

Task<LaunchChecks::Warnings> LaunchChecks::checkAll() {
  Warnings warnings;
  const std::vector<SourceId> documents = project_.openBuffers();
  for (const SourceId& document : documents) {
    if (openChecks_.find(document) == nullptr || project_.configuration().excludes(document)) continue;
    auto reading = project_.hosts().read(document);
    const HostFilePtr host = co_await reading;
    if (!hasLaunches(host)) continue;
    auto checking = checkLaunches(&project_, host);
    LaunchVerdict verdict = co_await checking;
    warnings[document] = std::move(verdict.warnings);
  }
  co_return warnings;
}

void LaunchChecks::show(Warnings warnings) {
  running_.reset();
  for (const auto& [document, before] : std::exchange(shown_, std::move(warnings))) {
    if (shown_.contains(document)) continue;
    producer_.replace(document, {});
    judged_.erase(document);
  }
  for (const auto& [document, found] : shown_) {
    producer_.replace(document, found);
    // An empty set tells the editor that the launches are right.
    const TextPtr text = project_.textOf(document);
    if (std::exchange(judged_[document], text) != text && !project_.hosts().hasStrings(document))
      store_.markChanged(document);
  }
  changed_();
}

}  // namespace oclsp
