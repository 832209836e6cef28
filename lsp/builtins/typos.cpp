#include "lsp/builtins/typos.hpp"

#include <algorithm>

#include "base/edit_distance.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp {
namespace {

constexpr size_t mostOffered = 3;
constexpr size_t shortest = 3;
constexpr size_t shortestWithTwoSlips = 6;
constexpr size_t longest = 100;

bool differBySwap(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  const size_t at = std::ranges::mismatch(left, right).in1 - left.begin();
  return at + 1 < left.size() && left[at] == right[at + 1] && left[at + 1] == right[at] &&
         left.substr(at + 2) == right.substr(at + 2);
}

size_t slipsAllowedIn(std::string_view name) {
  if (name.size() < shortest || name.size() > longest) return 0;
  return name.size() < shortestWithTwoSlips ? 1 : 2;
}

}  // namespace

NearestNames::NearestNames(std::string_view written) : written_(written), slips_(slipsAllowedIn(written)) {}

void NearestNames::consider(std::string_view name) {
  if (name == written_ || name.size() + slips_ < written_.size() || written_.size() + slips_ < name.size())
    return;
  const bool oneSlip = differBySwap(written_, name) || lowercase(written_) == lowercase(name);
  const size_t slips = oneSlip ? 1 : editDistance(written_, name);
  if (slips > slips_) return;
  if (slips < slips_) nearest_.clear();
  slips_ = slips;
  if (nearest_.size() < mostOffered && std::ranges::count(nearest_, name) == 0) nearest_.emplace_back(name);
}

bool isSlipOfLanguageWord(std::string_view name) {
  if (builtins::find(name) != nullptr) return false;
  return std::ranges::any_of(builtins::all(), [name](const builtins::Builtin& builtin) {
    using enum builtins::Kind;
    if (builtin.kind != Keyword && builtin.kind != Qualifier && builtin.kind != Constant &&
        builtin.kind != Type)
      return false;
    // Hosts do define `floatN` and `uint_t`.
    const bool mayVary = builtin.kind != Type && builtin.name.size() >= shortestWithTwoSlips &&
                         name.size() <= builtin.name.size() + 1 && builtin.name.size() <= name.size() + 1;
    return differBySwap(name, builtin.name) || (mayVary && editDistance(name, builtin.name) == 1);
  });
}

}  // namespace oclsp
