// The values of LSP's enumerations that a client knows.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <vector>

#include "protocol/json.hpp"

namespace oclsp {

/// A client's kinds of symbols, or of completion items.
class KindSet {
 public:
  /// A client with no `valueSet` knows those of the first version of the protocol, which are 18 of each.
  explicit KindSet(protocol::JsonView valueSet) {
    constexpr int firstKinds = 18;
    for (int kind = 1; !valueSet.isArray() && kind <= firstKinds; ++kind) kinds_.push_back(kind);
    if (!valueSet.isArray()) return;
    for (const protocol::JsonView kind : valueSet.elements()) {
      if (kind.isInteger()) kinds_.push_back(kind.asNumber());
    }
  }

  std::optional<int> firstKnown(std::initializer_list<int> choices) const {
    const auto* known = std::ranges::find_first_of(choices, kinds_);
    return known != choices.end() ? std::optional(*known) : std::nullopt;
  }

 private:
  std::vector<double> kinds_;
};

}  // namespace oclsp
