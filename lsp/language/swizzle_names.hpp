#pragma once

#include <string_view>

namespace oclsp::language {

/// Whether some vector has components by this name, which must not be empty.
inline bool couldBeSwizzle(std::string_view name) {
  const auto madeOf = [](std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
  };
  return (name.size() <= 4 && (madeOf(name, "xyzw") || madeOf(name, "rgba"))) ||
         ((name[0] == 's' || name[0] == 'S') && madeOf(name.substr(1), "0123456789abcdefABCDEF")) ||
         name == "lo" || name == "hi" || name == "even" || name == "odd";
}

}  // namespace oclsp::language
