// Small operations on vectors.
#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <utility>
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

/// Appends `item` unless an equal one is there. It takes linear time, so it is for short lists.
template <typename Item>
void addOnce(std::vector<Item>& items, std::type_identity_t<Item> item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

template <typename Item>
void addEachOnce(std::vector<Item>& items, const std::type_identity_t<std::vector<Item>>& more) {
  for (const Item& item : more) addOnce(items, item);
}

}  // namespace oclsp
