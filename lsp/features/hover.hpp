// A hover is joined from parts that several features give.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "lsp/server/session.hpp"

namespace oclsp {

struct HoverPart {
  /// Empty if the source has nothing to say.
  std::string markdown;
  /// What it is about, in the cursor's text.
  std::optional<Span> span;
};

/// Parts are shown in this order.
enum class HoverRank { Symbol, Builtin, Device };

/// Takes a source's part.
struct HoverDone {
  std::function<void(HoverPart)> take;
  /// Holds the source's work for as long as the hover is wanted.
  std::function<void(Ticket)> keep;

  void operator()(HoverPart part) const { take(std::move(part)); }
};

/// Calls `done` at most once, now or later. Dropping `done` counts as having nothing to say. It must not wait
/// for a build, because the hover waits for it. It is not asked about host code.
using HoverSource = std::function<void(const Cursor& cursor, const HoverDone& done)>;

void addHoverSource(Session& session, HoverRank rank, HoverSource source);

}  // namespace oclsp
