#include "driver/code/line_transfer.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "base/collect.hpp"
#include "driver/code/assembly_text.hpp"

namespace oclsp {
namespace {

using Mnemonics = std::vector<std::string_view>;
using IndexPairs = std::vector<std::pair<size_t, size_t>>;

/// The time and the memory grow with the square of this.
constexpr ptrdiff_t mostDifferences = 1500;

/// Myers' shortest edit script. Past `mostDifferences` it gives the pairs on the path that came furthest.
IndexPairs commonSubsequence(const Mnemonics& left, const Mnemonics& right) {
  const ptrdiff_t leftSize = std::ssize(left);
  const ptrdiff_t rightSize = std::ssize(right);
  // For each number of edits d, and each diagonal k = 2 * index - d, how far into `left` a path gets.
  std::vector<std::vector<ptrdiff_t>> furthest;
  const auto stepsDown = [&](ptrdiff_t edits, ptrdiff_t index) {
    return index == 0 || (index < edits && furthest[edits - 1][index - 1] < furthest[edits - 1][index]);
  };
  const auto startOf = [&](ptrdiff_t edits, ptrdiff_t index) -> ptrdiff_t {
    if (edits == 0) return 0;
    return stepsDown(edits, index) ? furthest[edits - 1][index] : furthest[edits - 1][index - 1] + 1;
  };

  ptrdiff_t last = 0;
  bool reachedEnd = false;
  for (ptrdiff_t edits = 0; edits <= mostDifferences && !reachedEnd; ++edits) {
    std::vector<ptrdiff_t> row;
    ptrdiff_t best = -1;
    for (ptrdiff_t index = 0; index <= edits && !reachedEnd; ++index) {
      ptrdiff_t x = startOf(edits, index);
      ptrdiff_t y = x - (2 * index - edits);
      for (; x < leftSize && y < rightSize && left[x] == right[y]; ++y) ++x;
      row.push_back(x);
      reachedEnd = x >= leftSize && y >= rightSize;
      if (reachedEnd || x + y > best) last = index;
      best = std::max(best, x + y);
    }
    furthest.push_back(std::move(row));
  }

  IndexPairs pairs;
  for (ptrdiff_t edits = std::ssize(furthest) - 1, index = last; edits >= 0; --edits) {
    for (ptrdiff_t x = startOf(edits, index); x < furthest[edits][index]; ++x)
      pairs.emplace_back(x, x - (2 * index - edits));
    if (edits > 0 && !stepsDown(edits, index)) --index;
  }
  return pairs;
}

Mnemonics mnemonicsOf(const std::vector<CodeLine>& lines) {
  // Labels are numbered through the whole program, so their names say nothing.
  return collect(lines, [](const CodeLine& line) {
    return line.text.starts_with(' ') ? mnemonicOf(line.text) : std::string_view(":");
  });
}

}  // namespace

bool transferLines(std::vector<CodeLine>& shown, const std::vector<CodeLine>& annotated) {
  const IndexPairs pairs = commonSubsequence(mnemonicsOf(shown), mnemonicsOf(annotated));
  for (CodeLine& line : shown) line.line = line.column = 0;
  for (const auto& [target, source] : pairs) {
    shown[target].line = annotated[source].line;
    shown[target].column = annotated[source].column;
  }
  return pairs.size() == shown.size() && pairs.size() == annotated.size();
}

}  // namespace oclsp
