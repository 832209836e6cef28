#include "lsp/preprocess/include_search.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/os/glob.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

std::string ambiguous(const std::string& name, const std::vector<Path>& paths, const Path& root) {
  constexpr size_t shown = 4;
  std::vector<std::string> names;
  for (const Path& path : paths) {
    if (names.size() < shown) names.push_back(path.displayFrom(root));
  }
  return fmt::format(
      "'{}' file not found beside this file or in the folders above it, and {} files have that name ({}{}); "
      "choose one with \"includeDirs\" in oclsp.json",
      name, paths.size(), join(names, ", "), paths.size() > shown ? ", ..." : "");
}

/// Adds `folder` and those above it, nearest first, as far as they lie within one of `tops`.
void addWithParents(std::vector<Path>& folders, Path folder, const std::vector<Path>& tops) {
  const auto holdsIt = [&](const Path& top) { return !top.empty() && folder.isWithin(top); };
  for (; std::ranges::any_of(tops, holdsIt); folder = folder.parent()) {
    folders.push_back(folder);
    if (folder == folder.parent()) break;
  }
}

std::string searchNote(const std::vector<Path>& folders, const Path& root) {
  std::vector<std::string> names;
  for (const Path& folder : folders) {
    names.push_back(folder == root ? "." : folder.displayFrom(root));
    if (!isFolder(folder)) names.back() += " (no such folder)";
  }
  return printable(
      fmt::format("searched in: {}; and in the rest of the workspace. Add the header's folder to "
                  "\"includeDirs\" in oclsp.json",
                  join(names, ", ")));
}

}  // namespace

const IncludeSearch::Found& IncludeSearch::find(const std::string& name, bool angled,
                                                const SourceId& includer) {
  const Path folder = includer.file().parent();
  const auto [entry, isNew] = found_.try_emplace({name, angled, folder});
  if (isNew) entry->second = search(replaceAll(name, "\\", "/"), angled, folder);
  return entry->second;
}

IncludeSearch::Found IncludeSearch::findNext(const std::string& spelled, bool angled,
                                             const std::vector<SourceId>& open) {
  const std::string name = replaceAll(spelled, "\\", "/");
  const SourceId& includer = open.back();
  const std::vector<Path>& folders = unit_.includeDirs;
  // Include folders may lie inside each other. The one that has the includer under this name is preferred.
  auto holder = std::ranges::find_if(folders, [&](const Path& folder) {
    const SourcePtr file = load(folder / name, name).file;
    return file && file->id() == includer;
  });
  if (holder == folders.end() && includer != unit_.source)
    holder =
        std::ranges::find_if(folders, [&](const Path& folder) { return includer.file().isWithin(folder); });

  std::set<SourceId> passed(open.begin(), open.end());
  if (holder != folders.end()) {
    for (auto folder = folders.begin(); folder != folders.end(); ++folder) {
      Found found = load(*folder / name, name);
      if (folder > holder && (found.file ? found.file->id() != includer : !found.problem.empty()))
        return found;
      if (found.file) passed.insert(found.file->id());
    }
  }
  return search(name, angled, includer.file().parent(), passed);
}

bool IncludeSearch::ignores(const std::string& name) const {
  return std::ranges::any_of(unit_.ignoredIncludes, [&](const std::string& glob) {
    return matchesGlob(glob, name) || matchesGlob(glob, fileNameOf(name));
  });
}

IncludeSearch::Found IncludeSearch::load(const Fragment& fragment) {
  if (!fragment.source.empty()) return load(fragment.source, fragment.source.spelling());
  return {std::make_shared<const SourceFile>(SourceId(), makeText(fragment.text), unit_.replacements), {}};
}

IncludeSearch::Found IncludeSearch::search(const std::string& name, bool angled, const Path& folder,
                                           const std::set<SourceId>& passed) {
  if (const auto named = unit_.namedHeaders.find(name);
      named != unit_.namedHeaders.end() && !passed.contains(named->second.source))
    return load(named->second);
  if (const Path path(name); path.isAbsolute()) return load(path, name);

  const std::vector<Path> roots = sources_.rootsOf(unit_.source);
  std::vector<Path> folders = unit_.includeDirs;
  folders.insert(angled ? folders.end() : folders.begin(), folder);
  std::vector<Path> tops = roots;
  tops.insert(tops.begin(), unit_.settingsFolder);
  const Path own = unit_.source.file().parent();
  addWithParents(folders, own, tops);
  folders.insert(folders.end(), tops.begin(), tops.end());
  folders.push_back(own);
  addWithParents(folders, folder, tops);
  std::vector<Path> searched;
  for (const Path& candidate : folders) {
    if (candidate.empty() || std::ranges::count(searched, candidate) > 0) continue;
    searched.push_back(candidate);
    Found found = load(candidate / name, name);
    if (found.file ? !passed.contains(found.file->id()) : !found.problem.empty()) return found;
  }

  SourceProvider::Matches matches = sources_.findInWorkspace(name, unit_.source);
  awaitsIndex_ = awaitsIndex_ || !matches.complete;
  std::erase_if(matches.paths, [&](const Path& path) { return passed.contains(path); });
  const Path root = roots.empty() ? Path() : roots.front();
  if (matches.paths.empty()) return {.searched = searched.empty() ? "" : searchNote(searched, root)};
  if (matches.paths.size() == 1) return load(matches.paths.front(), name);
  return {nullptr, ambiguous(name, matches.paths, root)};
}

IncludeSearch::Found IncludeSearch::load(const SourceId& source, const std::string& name) {
  const SourceProvider::Loaded loaded = sources_.load(source, unit_.replacements);
  if (loaded.file) return {loaded_.try_emplace(loaded.file->id(), loaded.file).first->second, {}};
  return {nullptr, loaded.problem.empty() ? "" : fmt::format("cannot read '{}': {}", name, loaded.problem)};
}

}  // namespace oclsp
