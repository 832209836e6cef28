#include "base/os/glob.hpp"

#include <algorithm>
#include <vector>

#include "base/os/files.hpp"
#include "base/os/native.hpp"
#include "base/os/system.hpp"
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
               (pattern[part] == names[name] || matchesWildcards(pattern[part], names[name]))) {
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

std::vector<Path> expandArgument(const Path& argument) {
  if (thisSystem != System::Windows || argument.fileName().find_first_of("*?") == npos) return {argument};
  const Path folder = argument.parent();
  std::vector<Path> found;
  for (FolderReader reader(folder.empty() ? Path(".") : folder); const auto entry = reader.next();) {
    const std::string_view name = entry->path.fileName();
    if (matchesWildcards(comparableName(argument.fileName()), comparableName(name)))
      found.push_back(folder / name);
  }
  std::ranges::sort(found);
  return found.empty() ? std::vector{argument} : found;
}

}  // namespace oclsp
