#include "base/os/glob.hpp"

#include <algorithm>
#include <vector>

#include <fnmatch.h>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Matches name by name, and on a mismatch lets the last `**` take one folder more.
bool matchesNames(const std::vector<std::string_view>& pattern, const std::vector<std::string_view>& names) {
  size_t part = 0;
  size_t afterStars = npos;
  size_t retryName = 0;
  for (size_t name = 0; name < names.size();) {
    if (part < pattern.size() && pattern[part] == "**") {
      afterStars = ++part;
      retryName = name;
    } else if (part < pattern.size() &&
               (pattern[part] == names[name] ||
                fnmatch(std::string(pattern[part]).c_str(), std::string(names[name]).c_str(), 0) == 0)) {
      ++part;
      ++name;
    } else if (afterStars != npos) {
      part = afterStars;
      name = ++retryName;
    } else {
      return false;
    }
  }
  while (part < pattern.size() && pattern[part] == "**") ++part;
  return part == pattern.size();
}

/// `budget` bounds the choices tried, which otherwise multiply with each pair of braces.
bool matchesChoices(std::string_view pattern, const std::vector<std::string_view>& names, size_t& budget) {
  if (budget == 0) return false;
  --budget;
  const size_t close = pattern.find('}');
  const size_t open = close == npos ? npos : pattern.rfind('{', close);
  if (open == npos) return matchesNames(split(pattern, '/'), names);
  for (size_t begin = open + 1; begin <= close;) {
    const size_t end = std::min(pattern.find(',', begin), close);
    std::string chosen(pattern.substr(0, open));
    chosen.append(pattern.substr(begin, end - begin)).append(pattern.substr(close + 1));
    if (matchesChoices(chosen, names, budget)) return true;
    begin = end + 1;
  }
  return false;
}

}  // namespace

bool matchesGlob(std::string_view pattern, std::string_view path) {
  size_t budget = 1024;
  return pattern == path || matchesChoices(pattern, split(path, '/'), budget);
}

}  // namespace oclsp
