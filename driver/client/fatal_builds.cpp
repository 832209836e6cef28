#include "driver/client/fatal_builds.hpp"

#include <algorithm>

namespace oclsp {
namespace {

bool sameHeader(const EmbeddedHeader& a, const EmbeddedHeader& b) {
  return a.name == b.name && sameText(a.text, b.text);
}

bool sameUnit(const UnitSource& a, const UnitSource& b) {
  return a.options == b.options && sameText(a.main, b.main) &&
         std::ranges::equal(a.headers, b.headers, sameHeader);
}

bool sameRequest(const BuildRequest& a, const BuildRequest& b) {
  return a.kind == b.kind && a.library == b.library && a.code == b.code && a.timeout == b.timeout &&
         a.linkOptions == b.linkOptions && std::ranges::equal(a.units, b.units, sameUnit);
}

}  // namespace

void FatalBuilds::add(const BuildRequest& request, const BuildOutcome& outcome) {
  constexpr size_t most = 32;
  builds_.emplace_front(request, outcome);
  if (builds_.size() > most) builds_.pop_back();
}

const BuildOutcome* FatalBuilds::find(const BuildRequest& request) const {
  for (const auto& [fatal, outcome] : builds_) {
    if (sameRequest(fatal, request)) return &outcome;
  }
  return nullptr;
}

void FatalBuilds::forgetTimeouts() {
  std::erase_if(builds_,
                [](const auto& build) { return std::holds_alternative<TimedOut>(build.second.end); });
}

}  // namespace oclsp
