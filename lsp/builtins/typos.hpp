#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// Keeps, of the names that it is shown, the few that a mistyped one most probably stands for. Wrong case and
/// two swapped letters count as one slip each.
class NearestNames {
 public:
  explicit NearestNames(std::string_view written);

  void consider(std::string_view name);
  /// Equally near, in the order in which they were shown.
  const std::vector<std::string>& names() const { return nearest_; }

 private:
  std::string_view written_;
  size_t slips_;
  std::vector<std::string> nearest_;
};

/// Whether `name` is more probably a slip for a word of the language than a name that the host defines.
bool isSlipOfLanguageWord(std::string_view name);

}  // namespace oclsp
