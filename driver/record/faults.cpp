#include "driver/record/faults.hpp"

#include <array>
#include <set>
#include <utility>

#include "base/limits.hpp"
#include "base/serialize.hpp"
#include "driver/record/journal_writer.hpp"

namespace oclsp::layer::faults {
namespace {

struct FaultState {
  /// For each fault that has been written, whether the last word on it is that another followed from it.
  std::map<FaultId, bool> written;
  std::map<std::string, std::set<FaultId>> byGoal;
  std::array<FaultId, static_cast<size_t>(ObjectKind::None) + 1> lacks{};
  std::map<std::string, std::set<size_t>> seen;
};

/// Never destroyed, since the host may make calls while it exits.
FaultState& faultState() {
  static auto* const state = new FaultState();
  return *state;
}

void noteAbout(std::string_view kind, FaultId id, const std::string& detail = {}) {
  note(kind, nullptr, [&](Event& event) {
    event.addText(std::to_string(id));
    event.addText(detail);
  });
}

/// Numbers in the cause may differ between the repeats of one mistake, so it does not count.
FaultId idOf(const CallFault& fault) {
  const std::string key =
      serialize(std::tie(fault.call, fault.status, fault.site, fault.kernel, fault.arguments));
  const size_t source =
      fault.log && fault.program
          // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only a key.
          ? objects::factsOf(handleOf(reinterpret_cast<cl_program>(*fault.program))).sourceHash
          : 0;
  return (std::hash<std::string>()(key) ^ source) | 1U;
}

void follow(FaultId id) {
  auto lock = lockState();
  const bool wasFollowed = std::exchange(faultState().written[id], true);
  lock.unlock();
  if (!wasFollowed) noteAbout(journal::followed, id);
}

}  // namespace

FaultId report(Cause cause) {
  FaultId id = cause.follows;
  if (id != 0) {
    follow(id);
  } else {
    cause.fault.site = callSite(true);
    id = idOf(cause.fault);
    auto lock = lockState();
    FaultState& state = faultState();
    const bool isRepeat = state.written.contains(id);
    const bool fits = isRepeat || state.written.size() < limits::faultsPerProcess;
    if (fits) state.written.try_emplace(id);
    if (fits && !cause.goal.empty()) state.byGoal[cause.goal].insert(id);
    lock.unlock();
    if (isRepeat) {
      noteAbout(journal::repeated, id);
    } else if (fits) {
      noteAbout(journal::fault, id, serialize(cause.fault));
    } else if (isNew("overflow", "", 1)) {
      note(journal::overflow, nullptr);
    }
  }
  if (cause.blame) cause.blame(id);
  return id;
}

void recover(const std::string& goal) {
  auto lock = lockState();
  const auto attempts = faultState().byGoal.extract(goal);
  if (!attempts) return;
  for (const FaultId id : attempts.mapped()) faultState().written[id] = false;
  lock.unlock();
  for (const FaultId id : attempts.mapped()) noteAbout(journal::recovered, id);
}

FaultId suspect(CallFault fault) {
  const std::string key = serialize(fault);
  if (!isNew("suspect", key, limits::faultsPerProcess)) return 0;
  const FaultId id = std::hash<std::string>()(key) | 1U;
  fault.site = callSite(false);
  noteAbout(journal::suspect, id, serialize(fault));
  return id;
}

void returned(FaultId suspect, bool succeeded) {
  if (suspect != 0) noteAbout(journal::returned, suspect, succeeded ? "1" : "");
}

FaultId lackOf(ObjectKind kind) {
  const auto lock = lockState();
  return faultState().lacks.at(static_cast<size_t>(kind));
}

void setLackOf(ObjectKind kind, FaultId id) {
  const auto lock = lockState();
  faultState().lacks.at(static_cast<size_t>(kind)) = id;
}

bool isNew(const std::string& group, const std::string& key, size_t most) {
  const auto lock = lockState();
  std::set<size_t>& seen = faultState().seen[group];
  return seen.size() < most && seen.insert(std::hash<std::string>()(key)).second;
}

}  // namespace oclsp::layer::faults
