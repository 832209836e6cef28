#include "lsp/source/include_search.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

std::string ambiguous(const std::string& name, std::vector<std::string> paths, const std::string& root) {
  constexpr size_t shown = 4;
  const size_t count = paths.size();
  paths.resize(std::min(count, shown));
  for (std::string& path : paths) path = displayPath(path, root);
  return fmt::format(
      "'{}' file not found beside this file or in the workspace's root, and {} files have that name ({}{}); "
      "choose one with \"includeDirs\" in oclsp.json",
      name, count, join(paths, ", "), count > shown ? ", ..." : "");
}

}  // namespace

const IncludeSearch::Found& IncludeSearch::find(const std::string& name, bool angled,
                                                const std::string& includer) {
  const std::string folder(isAbsolute(includer) ? parentOf(includer) : "");
  const auto [entry, isNew] = found_.try_emplace({name, angled, folder});
  if (isNew) entry->second = search(replaceAll(name, "\\", "/"), angled, folder);
  return entry->second;
}

IncludeSearch::Found IncludeSearch::findNext(const std::string& spelled, bool angled,
                                             const std::vector<std::string>& open) {
  const std::string name = replaceAll(spelled, "\\", "/");
  const std::string& includer = open.back();
  const std::vector<std::string>& folders = unit_.includeDirs;
  // Include folders may lie inside each other. The one that has the includer under this name is the surest.
  auto holder = std::ranges::find_if(folders, [&](const std::string& folder) {
    const SourcePtr file = load(joinPath(folder, name), name).file;
    return file && file->path() == includer;
  });
  if (holder == folders.end() && includer != unit_.path)
    holder =
        std::ranges::find_if(folders, [&](const std::string& folder) { return isWithin(includer, folder); });

  std::set<std::string> passed(open.begin(), open.end());
  if (holder != folders.end()) {
    for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
      Found found = load(joinPath(*folder, name), name);
      if (folder > holder && (found.file ? found.file->path() != includer : !found.problem.empty()))
        return found;
      if (found.file) passed.insert(found.file->path());
    }
  }
  return search(name, angled, std::string(isAbsolute(includer) ? parentOf(includer) : ""), passed);
}

bool IncludeSearch::ignores(const std::string& name) const {
  return std::ranges::any_of(unit_.ignoredIncludes, [&](const std::string& glob) {
    return matchesGlob(glob, name) || matchesGlob(glob, fileNameOf(name));
  });
}

IncludeSearch::Found IncludeSearch::load(const Fragment& fragment) {
  if (!fragment.path.empty()) return load(fragment.path, fragment.path);
  return {std::make_shared<const SourceFile>("", makeText(fragment.text), unit_.replacements), {}};
}

IncludeSearch::Found IncludeSearch::search(const std::string& name, bool angled, const std::string& folder,
                                           const std::set<std::string>& passed) {
  if (const auto named = unit_.namedHeaders.find(name);
      named != unit_.namedHeaders.end() && !passed.contains(named->second.path))
    return load(named->second);
  if (isAbsolute(name)) return load(name, name);

  const std::vector<std::string> roots = sources_.rootsOf(unit_.path);
  std::vector<std::string> folders = unit_.includeDirs;
  folders.insert(angled ? folders.end() : folders.begin(), folder);
  folders.push_back(unit_.settingsFolder);
  folders.insert(folders.end(), roots.begin(), roots.end());
  if (isAbsolute(unit_.path)) folders.emplace_back(parentOf(unit_.path));
  for (const std::string& candidate : folders) {
    if (candidate.empty()) continue;
    Found found = load(joinPath(candidate, name), name);
    if (found.file ? !passed.contains(found.file->path()) : !found.problem.empty()) return found;
  }

  SourceProvider::Matches matches = sources_.findInWorkspace(name, unit_.path);
  awaitsIndex_ = awaitsIndex_ || !matches.complete;
  std::erase_if(matches.paths, [&](const std::string& path) { return passed.contains(path); });
  if (matches.paths.empty()) return {};
  if (matches.paths.size() == 1) return load(matches.paths.front(), name);
  return {nullptr, ambiguous(name, std::move(matches.paths), roots.empty() ? "" : roots.front())};
}

IncludeSearch::Found IncludeSearch::load(const std::string& path, const std::string& name) {
  const SourceProvider::Loaded loaded = sources_.load(path, unit_.replacements);
  if (loaded.file) return {loaded_.try_emplace(loaded.file->path(), loaded.file).first->second, {}};
  return {nullptr, loaded.problem.empty() ? "" : fmt::format("cannot read '{}': {}", name, loaded.problem)};
}

}  // namespace oclsp
