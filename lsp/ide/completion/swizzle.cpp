#include "lsp/ide/completion/swizzle.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"

namespace oclsp::ide {
namespace {

constexpr size_t widestVector = 16;

bool selectsHalf(std::string_view name) {
  return name == "lo" || name == "hi" || name == "even" || name == "odd";
}

/// Empty unless each letter is in `alphabet`.
std::vector<size_t> positionsIn(std::string_view alphabet, std::string_view letters) {
  if (letters.find_first_not_of(alphabet) != npos) return {};
  return collect(letters, [&](const char letter) { return alphabet.find(letter); });
}

/// Empty if it is no swizzle. Three lanes are halved as four.
std::vector<size_t> lanesOf(std::string_view name, size_t width) {
  if (name.empty() || name.size() > widestVector + 1) return {};
  if (name[0] == 's' || name[0] == 'S') return positionsIn("0123456789abcdef", lowercase(name.substr(1)));
  if (!selectsHalf(name)) return positionsIn(contains("xyzw", name.substr(0, 1)) ? "xyzw" : "rgba", name);
  std::vector<size_t> lanes((width + 1) / 2);
  const size_t first = name == "hi" ? lanes.size() : name == "odd" ? 1 : 0;
  const size_t step = name == "lo" || name == "hi" ? 1 : 2;
  for (size_t index = 0; index < lanes.size(); ++index) lanes[index] = first + (index * step);
  return lanes;
}

/// Such as "Lanes 0, 1 and 2".
std::string listOfLanes(const std::vector<size_t>& lanes) {
  std::string text = lanes.size() == 1 ? "Lane " : "Lanes ";
  for (size_t index = 0; index < lanes.size(); ++index) {
    if (index > 0) text += index + 1 == lanes.size() ? " and " : ", ";
    text += std::to_string(lanes[index]);
  }
  return text;
}

}  // namespace

bool isVectorWidth(size_t lanes) {
  return lanes == 2 || lanes == 3 || lanes == 4 || lanes == 8 || lanes == widestVector;
}

bool looksLikeSwizzle(std::string_view name) {
  return !lanesOf(name, widestVector).empty();
}

std::string describeSwizzle(std::string_view name, const analysis::MemberBase& vector) {
  const std::vector<size_t> lanes = lanesOf(name, vector.vectorWidth);
  const std::string whole = markdownCode(vector.elementType + std::to_string(vector.vectorWidth));
  const size_t highest = std::ranges::max(lanes);
  if (highest >= vector.vectorWidth && !selectsHalf(name))
    return fmt::format("`.{}` names lane {}, but the lanes of {} are 0 to {}.", name, highest, whole,
                       vector.vectorWidth - 1);
  if (lanes.size() > 1 && !isVectorWidth(lanes.size()))
    return fmt::format("`.{}` names {} lanes, but a vector has 2, 3, 4, 8 or 16.", name, lanes.size());

  const std::string type = vector.elementType + (lanes.size() == 1 ? "" : std::to_string(lanes.size()));
  std::string text =
      fmt::format("{}\n\n{} of {}.", markdownBlock(fmt::format("{} .{}", type, name), "opencl"),
                  listOfLanes(lanes), whole);
  if (highest >= vector.vectorWidth)
    text += " Three lanes are halved as four, so the last value is undefined.";
  if (std::set<size_t>(lanes.begin(), lanes.end()).size() < lanes.size())
    text += " It cannot be assigned to, since it names a lane more than once.";
  if (name.find_first_not_of("rgba") == npos) text += "\n\nNeeds OpenCL C 3.0 or later.";
  return text;
}

}  // namespace oclsp::ide
