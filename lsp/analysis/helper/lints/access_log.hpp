// The accesses of one run to local and global memory, and the races between them.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "lsp/analysis/helper/lints/finding.hpp"
#include "lsp/analysis/helper/lints/flow.hpp"

namespace oclsp::analysis::lints {

struct Access {
  AccessKind kind = AccessKind::Read;
  const Node* site = nullptr;
  /// Its `memory` is local or global.
  ValuePtr address;
  int64_t bytes = 0;
  /// Of a write.
  ValuePtr value;
  Mask lanes = 0;
  PathPtr path;
  /// The sample launch itself comes here, so its numbers for the address are real ones.
  bool fitsSample = false;
};

/// A finding, and where its earlier access is in the log.
struct Race {
  Finding finding;
  size_t earlier = 0;
};

class AccessLog {
 public:
  /// `work` counts the comparisons, in steps of the run.
  AccessLog(const Launch& launch, size_t& work) : launch_(launch), work_(work) {}

  size_t size() const { return accesses_.size(); }
  /// What memory holds at the address until it is next written.
  ValuePtr contentAt(const ValuePtr& address, const Type& type);
  /// Logs the access, and returns its races with itself and with the earlier ones.
  std::vector<Race> add(Access access, const Ordering& ordering);

  /// The kernel acts on the result of an atomic, so it may hold a lock from here on.
  void noteLock() { mayHoldLock_ = true; }
  /// The lanes that the kernel cannot be meant for, as they go past the end of an array. For a race, also
  /// those that write what another work-item writes, since they may have strayed into its part of the array.
  Mask unlikelyLanes(Hazard hazard) const {
    return launch_.beyond(misbehaving_ | (hazard == Hazard::DivergentBarrier ? 0 : straying_));
  }

  /// Whether it is a local array that each work-item treats as its own, with no id in an index and no
  /// barrier. Such a kernel is meant for groups of one.
  bool isScratch(const Variable* memory) const;

 private:
  struct MemoryLog {
    /// Indexes of accesses.
    std::vector<size_t> all;
    std::vector<size_t> writes;
    bool isSharedOnPurpose = false;
    /// The first lane that wrote each address.
    std::unordered_map<uint64_t, size_t> owners;
  };
  struct LanePair {
    size_t earlier = 0;
    size_t later = 0;
  };

  void judgeLanes(const Access& access, MemoryLog& log);
  std::optional<Finding> raceWithin(const Access& write);
  bool counts(const Access& write);
  std::optional<Finding> raceBetween(const Access& earlier, const Access& later, bool hasBarrier);
  std::optional<LanePair> collision(const Access& earlier, const Access& later, Mask lanes);
  bool goesAnywhere(const Access& access) const;
  bool isDealtOut(const Access& access) const;
  bool mayHit(const Access& byData, const Access& byId) const;

  const Launch& launch_;
  size_t& work_;
  std::vector<Access> accesses_;
  std::map<const Variable*, MemoryLog> memories_;
  Mask misbehaving_ = 0;
  Mask straying_ = 0;
  bool mayHoldLock_ = false;
};

}  // namespace oclsp::analysis::lints
