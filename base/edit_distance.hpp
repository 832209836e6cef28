#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"

namespace oclsp {

/// How many bytes must be inserted, removed or replaced to turn one text into the other.
inline size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

/// The first of the `names`, which must not be empty, that is nearest to `wanted` whatever their case.
template <typename Names>
std::string nearestName(std::string_view wanted, const Names& names) {
  // The distance takes quadratic time, and a name may be of any length.
  const auto compared = [](std::string_view name) { return lowercase(name.substr(0, 200)); };
  return *std::ranges::min_element(
      names, {}, [&](std::string_view name) { return editDistance(compared(wanted), compared(name)); });
}

}  // namespace oclsp
