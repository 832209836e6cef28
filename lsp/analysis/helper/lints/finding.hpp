// What following a kernel can show, before it is put into words.
#pragma once

#include <string>
#include <vector>

#include "lsp/analysis/helper/lints/values.hpp"
#include "lsp/analysis/lints.hpp"

namespace oclsp::analysis::lints {

enum class Hazard : uint8_t {
  DivergentBarrier,
  /// Two accesses to local memory with no barrier between them.
  MissingBarrier,
  WrongFence,
  /// The same, to global memory.
  GlobalConflict,
  /// One statement writes the same place in many work-items.
  SharedWrite,
  /// It counts at an index that comes from data.
  SharedCount,
  /// A variable is updated from a value that it never had.
  UnsetSum,
};

enum class AccessKind : uint8_t { Read, Write, Atomic };

struct Finding {
  Hazard hazard = Hazard::DivergentBarrier;
  /// The barrier, or the later access.
  const Node* site = nullptr;
  /// The calls that lead to `site`, from the kernel on. For a divergent barrier, from the condition on.
  std::vector<const Node*> calls;
  /// The condition, or the earlier access.
  const Node* cause = nullptr;
  /// The jump that some work-items took, the barrier with the wrong fence, or the statement before which a
  /// barrier would part the two accesses. May be null.
  const Node* related = nullptr;
  const Variable* memory = nullptr;
  AccessKind kind = AccessKind::Read;
  AccessKind causeKind = AccessKind::Read;
  /// The lanes that show it. It holds only if a real launch has them.
  Mask witnesses = 0;
  /// The local ids of the work-items at `cause` and at `site`, if they are known.
  std::string causeId;
  std::string siteId;
  /// Of the findings with one hazard and one key, mending the first may mend all.
  uint64_t key = 0;
};

/// Empty if it has no place in the user's files.
std::optional<Lint> describe(const Finding& finding, ParsedUnit& parse);

}  // namespace oclsp::analysis::lints
