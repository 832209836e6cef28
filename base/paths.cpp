#include "base/paths.hpp"

#include <algorithm>
#include <filesystem>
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

bool isAbsolute(std::string_view path) {
  return path.starts_with('/');
}

std::string_view parentOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == npos ? std::string_view() : path.substr(0, std::max<size_t>(slash, 1));
}

std::string_view fileNameOf(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string extensionOf(std::string_view path) {
  const std::string_view name = fileNameOf(path);
  const size_t dot = name.rfind('.');
  return dot == npos ? std::string() : lowercase(name.substr(dot));
}

std::string joinPath(std::string_view folder, std::string_view path) {
  if (isAbsolute(path) || folder.empty()) return std::string(path);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(path);
}

bool isWithin(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::string displayPath(std::string_view path, std::string_view folder) {
  if (!isWithin(path, folder)) return std::string(path);
  path.remove_prefix(folder.size());
  if (path.starts_with('/')) path.remove_prefix(1);
  return path.empty() ? "." : std::string(path);
}

std::string relativePath(std::string_view path, std::string_view folder) {
  return std::filesystem::path(path).lexically_relative(folder).generic_string();
}

std::string canonicalPath(std::string_view path) {
  const std::filesystem::path absolute =
      isAbsolute(path) ? std::string(path) : joinPath(workingDirectory(), path);
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
  std::string canonical = (error ? absolute.lexically_normal() : resolved).generic_string();
  if (canonical.size() > 1 && canonical.ends_with('/')) canonical.pop_back();
  return canonical;
}

std::string workingDirectory() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::current_path(error);
  return error ? "/" : folder.generic_string();
}

bool matchesGlob(std::string_view pattern, std::string_view path) {
  size_t budget = 1024;
  return pattern == path || matchesChoices(pattern, split(path, '/'), budget);
}

bool hasKernelExtension(std::string_view path) {
  const std::string extension = extensionOf(path);
  return extension == ".cl" || extension == ".ocl" || extension == ".opencl" || extension == ".clcpp";
}

bool hasOpenClExtension(std::string_view path) {
  return hasKernelExtension(path) || extensionOf(path) == ".clh";
}

}  // namespace oclsp
