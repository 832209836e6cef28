#include "lsp/analysis/helper/lints/access_log.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace oclsp::analysis::lints {
namespace {

/// An access is compared with this many earlier ones to its memory, so that the work stays linear.
constexpr size_t accessesCompared = 128;

uint64_t numberOf(const Variable* memory) {
  return std::hash<std::string>()(memory->name) + static_cast<uint64_t>(memory->space);
}

uint64_t originOf(const Value& address) {
  return mix(numberOf(address.memory), address.identities[0]);
}

bool overlap(const Access& first, size_t firstLane, const Access& second, size_t secondLane) {
  const auto isWithin = [&](uint64_t from, uint64_t to) {
    const auto distance = static_cast<int64_t>(to - from);
    return distance < first.bytes && distance > -second.bytes;
  };
  const Value& one = *first.address;
  const Value& other = *second.address;
  if (isWithin(one.identities[firstLane], other.identities[secondLane])) return true;
  // The sample gives all arguments the same number, so it says nothing about two of them.
  return one.memory->space == Space::Local && first.fitsSample && second.fitsSample &&
         has(one.known, firstLane) && has(other.known, secondLane) &&
         std::popcount(one.arguments | other.arguments) <= 1 &&
         isWithin(one.numbers[firstLane], other.numbers[secondLane]);
}

bool mayPickOne(const Path& step) {
  return step.condition->isExclusive || step.condition->isVague;
}

bool dependsOnOwnData(const Path& step) {
  return step.varies && step.isUnknown;
}

}  // namespace

ValuePtr AccessLog::contentAt(const ValuePtr& address, const Type& type) {
  const Variable* memory = address->memory;
  const uint64_t version = mix(numberOf(memory), memories_[memory].writes.size());
  const std::shared_ptr<Value> value = memory->space == Space::Local
                                           ? opaque(version, {address, launch_.groupIdentity()})
                                           : opaque(version, {address});
  value->hasId = value->isExclusive = false;
  value->isBinned = type.bytes == 1;
  value->origin = originOf(*address);
  return value;
}

std::vector<Race> AccessLog::add(Access access, const Ordering& ordering) {
  const Variable* memory = access.address->memory;
  const bool isLocal = memory->space == Space::Local;
  MemoryLog& log = memories_[memory];
  std::vector<Race> races;
  access.fitsSample = !anyOn(access.path, &Path::isAgainstSample);
  if (isLocal) judgeLanes(access, log);
  const Mask near = access.lanes & launch_.near();
  log.isSharedOnPurpose = log.isSharedOnPurpose || access.address->hasId || ordering.barrier != nullptr ||
                          access.kind == AccessKind::Atomic || (near != 0 && near != launch_.near());
  if (access.kind == AccessKind::Write) {
    if (std::optional<Finding> race = raceWithin(access)) races.push_back({std::move(*race), size()});
  }
  const std::vector<size_t>& rivals = access.kind == AccessKind::Read ? log.writes : log.all;
  // No barrier would mend a write that races with itself.
  const size_t unordered = !races.empty() ? size() : isLocal ? ordering.local : ordering.global;
  for (const size_t index : rivals | std::views::reverse | std::views::take(accessesCompared)) {
    if (index < unordered) break;
    const bool hasBarrier = index < ordering.any;
    std::optional<Finding> race = raceBetween(accesses_[index], access, hasBarrier);
    if (!race) continue;
    race->related = hasBarrier ? ordering.barrier : nullptr;
    race->key = hasBarrier ? std::bit_cast<uintptr_t>(ordering.barrier)
                : isLocal  ? ordering.any
                           : numberOf(memory);
    races.push_back({std::move(*race), index});
    if ((races.back().finding.witnesses & ~launch_.near()) == 0) break;
  }
  for (Race& race : races)
    std::tie(race.finding.site, race.finding.memory, race.finding.kind) =
        std::tuple(access.site, memory, access.kind);
  log.all.push_back(size());
  if (access.kind != AccessKind::Read) log.writes.push_back(size());
  accesses_.push_back(std::move(access));
  return races;
}

bool AccessLog::isScratch(const Variable* memory) const {
  const auto log = memories_.find(memory);
  return log != memories_.end() && memory->space == Space::Local && memory->type.kind == TypeKind::Array &&
         memory->type.bytes > memory->type.elementBytes && !log->second.isSharedOnPurpose;
}

void AccessLog::judgeLanes(const Access& access, MemoryLog& log) {
  const Value& address = *access.address;
  const int64_t end = address.memory->type.bytes;
  for (size_t lane = 0; lane < mostLanes; ++lane) {
    if (!has(access.lanes & launch_.group(), lane)) continue;
    const int64_t offset = address.numbers[lane];
    const bool isOutside = address.grade == Grade::Exact && (offset < 0 || (end > 0 && offset >= end));
    if (isOutside) misbehaving_ |= (1U << lane) & ~launch_.near();
    if (access.kind != AccessKind::Write) continue;
    const uint64_t place = has(address.known, lane) ? offset : address.identities[lane];
    const size_t owner = log.owners.try_emplace(place, lane).first->second;
    if (owner != lane) straying_ |= (1U << std::max(owner, lane)) & ~launch_.near();
    // An array that has a place for each row, but not for each column, is meant for a group of one column.
    const bool sharesPlace = lane > 0 && has(access.lanes, 0) &&
                             address.identities[lane] == address.identities[0] &&
                             access.value->identities[lane] != access.value->identities[0];
    if (sharesPlace && launch_.rank() > 1 && address.differingIn(launch_.near()) != 0 &&
        access.value->origin != originOf(address))
      misbehaving_ |= 1U << lane;
  }
}

/// Whether it adds one at an index that data picks from few, as a histogram does.
bool AccessLog::counts(const Access& write) {
  return goesAnywhere(write) && (write.address->isBinned || write.address->memory->space == Space::Local) &&
         !write.address->isFromAtomic &&
         write.value->identities[0] == contentAt(write.address, {})->identities[0] + 1;
}

std::optional<Finding> AccessLog::raceWithin(const Access& write) {
  const Value& address = *write.address;
  if (mayHoldLock_ || address.isVague || anyOn(write.path, mayPickOne)) return std::nullopt;
  const uint64_t origin = originOf(address);
  const uint64_t key = numberOf(address.memory);
  if (counts(write)) return Finding{.hazard = Hazard::SharedCount, .key = key};
  const bool isUpdate = write.value->origin == origin;
  const bool isTested = anyOn(write.path, [&](const Path& step) { return step.condition->origin == origin; });
  // Under a test of its own data, a plain write may be meant for one work-item, or for any.
  if (!isUpdate && !isTested && anyOn(write.path, dependsOnOwnData)) return std::nullopt;
  // A kernel may be launched as a single group, but then it has no need to add to what is there.
  const bool crossesGroups =
      isUpdate && address.memory->space == Space::Global && !anyOn(write.path, &Path::isGuess);
  const Mask lanes = write.lanes & (launch_.near() | (crossesGroups ? ~launch_.group() : 0));
  for (size_t second = 1; second < mostLanes; ++second) {
    for (size_t first = 0; has(lanes, second) && first < second; ++first) {
      if (!has(lanes, first) || address.identities[first] != address.identities[second]) continue;
      const bool differs =
          write.value->identities[first] != write.value->identities[second] && !write.value->isVague;
      // The host may launch a dimension that makes no difference with a size of 1.
      if (differs || (isUpdate && (second == 1 || address.differingIn(launch_.all()) == 0)))
        return Finding{.hazard = Hazard::SharedWrite,
                       .causeKind = isUpdate ? AccessKind::Read : AccessKind::Write,
                       .witnesses = ((1U << first) | (1U << second)) & launch_.near(),
                       .key = key};
    }
  }
  return std::nullopt;
}

/// Whether the index is data that differs between work-items, with no id added to keep them apart.
bool AccessLog::goesAnywhere(const Access& access) const {
  const Value& address = *access.address;
  return !address.hasId && !address.isVague && address.known == 0 &&
         address.differingIn(access.lanes & launch_.near()) != 0;
}

/// Whether each place is one work-item's, by its local id.
bool AccessLog::isDealtOut(const Access& access) const {
  const Mask lanes = access.lanes & launch_.near();
  return access.address->grade == Grade::Exact &&
         (std::popcount(lanes) == 1 || access.address->differingIn(lanes) != 0);
}

/// Whether the one access indexes by data a table whose first element the other deals out.
bool AccessLog::mayHit(const Access& byData, const Access& byId) const {
  if (!goesAnywhere(byData) || !isDealtOut(byId)) return false;
  const int64_t start = byData.address->numbers[0];
  return std::ranges::any_of(std::views::iota(size_t{0}, mostLanes), [&](size_t lane) {
    return has(byId.lanes, lane) && byId.address->numbers[lane] <= start &&
           start < byId.address->numbers[lane] + byId.bytes;
  });
}

std::optional<AccessLog::LanePair> AccessLog::collision(const Access& earlier, const Access& later,
                                                        Mask lanes) {
  work_ += 4;
  std::optional<LanePair> best;
  const bool surelyWrote = earlier.kind == AccessKind::Write &&
                           (!anyOn(earlier.path, dependsOnOwnData) || anyOn(later.path, dependsOnOwnData));
  for (size_t second = 0; second < mostLanes; ++second) {
    // A work-item that reads what it has itself written gets that, or what another wrote in the same way.
    if (!has(later.lanes & lanes, second) ||
        (surelyWrote && has(earlier.lanes, second) && overlap(earlier, second, later, second)))
      continue;
    for (size_t first = 0; first < mostLanes; ++first) {
      if (first == second || !has(earlier.lanes & lanes, first) || !overlap(earlier, first, later, second))
        continue;
      if (!best || std::max(first, second) < std::max(best->earlier, best->later)) best = {first, second};
    }
  }
  return best;
}

std::optional<Finding> AccessLog::raceBetween(const Access& earlier, const Access& later, bool hasBarrier) {
  const bool isLocal = later.address->memory->space == Space::Local;
  ++work_;
  if (earlier.kind == later.kind) {
    // Work-items often write one element twice with the same value, where halos overlap. Clearing is not
    // that.
    const bool overwritesClearing = later.kind == AccessKind::Write && isLocal &&
                                    earlier.value->grade == Grade::Exact &&
                                    later.value->grade != Grade::Exact && earlier.site != later.site;
    if (!overwritesClearing) return std::nullopt;
  }
  // All work-items may watch a counter that they also update, and know that it moves.
  const bool readsTotals = isLocal && earlier.kind == AccessKind::Atomic && isDealtOut(later);
  if (earlier.kind != AccessKind::Write && later.kind != AccessKind::Write && !readsTotals)
    return std::nullopt;
  if (!hasBarrier && mayHoldLock_) return std::nullopt;
  if (!isLocal) {
    const Access& write = earlier.kind == AccessKind::Write ? earlier : later;
    // Many work-items that set one flag, and a fence that only keeps a write after a read, do no harm.
    const bool isFlag = write.address->differingIn(write.lanes) == 0 && std::popcount(write.lanes) > 1;
    if (isFlag || (hasBarrier ? &write != &earlier : anyOn(write.path, &Path::isGuess))) return std::nullopt;
  }
  if (earlier.address->isVague || later.address->isVague || !mayBothHappen(earlier.path, later.path))
    return std::nullopt;

  Finding race{.hazard = hasBarrier ? Hazard::WrongFence
                         : isLocal  ? Hazard::MissingBarrier
                                    : Hazard::GlobalConflict,
               .cause = earlier.site,
               .causeKind = earlier.kind};
  if (isLocal && (mayHit(earlier, later) || mayHit(later, earlier))) return race;
  const std::optional<LanePair> pair = collision(earlier, later, isLocal ? launch_.group() : launch_.near());
  if (!pair) return std::nullopt;
  race.witnesses = (1U << pair->earlier) | (1U << pair->later);
  if ((race.witnesses & ~launch_.near()) == 0) {
    race.causeId = launch_.localIdOf(pair->earlier);
    race.siteId = launch_.localIdOf(pair->later);
  }
  return race;
}

}  // namespace oclsp::analysis::lints
