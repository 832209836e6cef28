#include "driver/client/selection.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "driver/client/selectors.hpp"

namespace oclsp {
namespace {

/// One selector, and the devices found for it so far.
struct Choice {
  std::string text;
  Selector selector;
  /// The best first.
  std::vector<DevicePtr> candidates;
  std::vector<DevicePtr> chosen;
  std::vector<std::string> problems;
  bool transient = false;

  bool takesAll() const { return selector.pattern == "all"; }
  bool isAuto() const { return selector.pattern == "auto"; }
};

Callback<DeviceListing> listingOf(const DeviceSource& source, const DeviceOrigin& origin) {
  return Callback<DeviceListing>([&source, origin](std::function<void(DeviceListing)> done) {
    source.list(origin, std::move(done));
    return Ticket();
  });
}

Callback<ProbeResult> probeOf(const DeviceSource& source, const DevicePtr& device,
                              const std::string& option) {
  return Callback<ProbeResult>([&source, device, option](std::function<void(ProbeResult)> done) {
    source.probe(device, option, std::move(done));
    return Ticket();
  });
}

/// Also begins the probes that are sure to be needed, so that they run side by side.
void findCandidates(Choice& choice, const DeviceListing& listing, const DeviceQuery& query,
                    const DeviceSource& source) {
  choice.candidates = matchDevices(choice.selector.pattern, listing.devices);
  choice.transient = !listing.problem.empty() && !choice.selector.remote.empty();
  if (choice.candidates.empty()) {
    choice.problems.push_back(explainNoMatch(choice.text, choice.selector, listing, source.remotes));
  }
  if (choice.isAuto()) {
    std::ranges::stable_partition(choice.candidates, [&](const DevicePtr& device) {
      return device->name == trim(query.preferredName);
    });
  }
  for (const DevicePtr& device : choice.candidates) {
    source.probe(device, "", [](const ProbeResult&) {});
    if (!choice.takesAll()) break;
  }
}

Task<Choice> choose(Choice choice, std::string languageOption, const DeviceSource* source) {
  const bool testsLanguage = choice.isAuto() && !languageOption.empty() && choice.candidates.size() > 1;
  for (const DevicePtr& candidate : choice.candidates) {
    auto probing = probeOf(*source, candidate, "");
    const ProbeResult probed = co_await probing;
    choice.transient = choice.transient || probed.transient;
    if (!probed.device) {
      choice.problems.push_back(probed.problem);
      continue;
    }
    if (choice.takesAll()) {
      choice.chosen.push_back(probed.device);
      continue;
    }
    // If no device accepts the language version, the best one is used, and its build shows the error.
    if (choice.chosen.empty()) choice.chosen.push_back(probed.device);
    if (!testsLanguage) break;
    auto trying = probeOf(*source, probed.device, languageOption);
    const ProbeResult tried = co_await trying;
    choice.transient = choice.transient || tried.transient;
    if (!tried.device) continue;
    choice.chosen.front() = probed.device;
    break;
  }
  co_return choice;
}

SelectionResult combine(const std::vector<Choice>& choices, bool lenient) {
  SelectionResult result;
  DeviceSelection& selection = result.selection;
  std::vector<std::string> failures;
  for (const Choice& choice : choices) {
    result.transient = result.transient || choice.transient;
    addEachOnce(choice.chosen.empty() ? failures : selection.warnings, choice.problems);
    for (const DevicePtr& device : choice.chosen) {
      if (std::ranges::count(selection.devices, device->address, &Device::address) == 0) {
        selection.devices.push_back(device);
      }
    }
  }
  if (failures.empty() || (lenient && !selection.devices.empty())) {
    addEachOnce(selection.warnings, failures);
  } else {
    selection = {.error = join(failures, " ")};
    // Only the command line is not lenient, and there the user has just typed the selector.
    const std::string choices = "The choices are";
    const std::string cure = R"(Change "devices" in oclsp.json or in your own settings. )";
    if (lenient) selection.error = replaceAll(selection.error, choices, cure + choices);
  }
  return result;
}

}  // namespace

Task<SelectionResult> selectDevices(DeviceQuery query, DeviceSource source) {
  if (query.selectors.empty()) query.selectors.emplace_back("auto");
  std::vector<Choice> choices;
  choices.reserve(query.selectors.size());
  for (const std::string& text : query.selectors) {
    choices.push_back({text, parseSelector(text, source.remotes)});
    source.list(choices.back().selector.origin(), [](const DeviceListing&) {});
  }
  for (Choice& choice : choices) {
    auto listing = listingOf(source, choice.selector.origin());
    const DeviceListing listed = co_await listing;
    findCandidates(choice, listed, query, source);
  }
  for (Choice& choice : choices) {
    auto choosing = choose(choice, query.languageOption, &source);
    choice = co_await choosing;
  }
  co_return combine(choices, query.lenient);
}

}  // namespace oclsp
