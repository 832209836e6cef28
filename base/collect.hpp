#pragma once

#include <functional>
#include <vector>

namespace oclsp {

/// What `convert` makes of each item, in order.
template <typename Range, typename Convert>
auto collect(const Range& items, Convert convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *items.begin()))>> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push_back(std::invoke(convert, item));
  return results;
}

}  // namespace oclsp
