#include "lsp/source/include_search.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/files.hpp"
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
      "'{}' file not found beside this file or in the folders above it, and {} files have that name ({}{}); "
      "choose one with \"includeDirs\" in oclsp.json",
      name, count, join(paths, ", "), count > shown ? ", ..." : "");
}

/// Adds `folder` and those above it, nearest first, as far as they lie within one of `tops`.
void addWithParents(std::vector<std::string>& folders, std::string_view folder,
                    const std::vector<std::string>& tops) {
  const auto holdsIt = [&](const std::string& top) { return !top.empty() && isWithin(folder, top); };
  for (; std::ranges::any_of(tops, holdsIt); folder = parentOf(folder)) {
    folders.emplace_back(folder);
    if (folder == parentOf(folder)) break;
  }
}

std::string searchNote(const std::vector<std::string>& folders, const std::string& root) {
  std::vector<std::string> names;
  for (const std::string& folder : folders) {
    names.push_back(folder == root ? "." : displayPath(folder, root));
    if (stampOf(folder).kind != FileKind::Folder) names.back() += " (no such folder)";
  }
  return printable(
      fmt::format("searched in: {}; and in the rest of the workspace. Add the header's folder to "
                  "\"includeDirs\" in oclsp.json",
                  join(names, ", ")));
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
  std::vector<std::string> tops = roots;
  tops.insert(tops.begin(), unit_.settingsFolder);
  const std::string own(isAbsolute(unit_.path) ? parentOf(unit_.path) : "");
  addWithParents(folders, own, tops);
  folders.insert(folders.end(), tops.begin(), tops.end());
  folders.push_back(own);
  addWithParents(folders, folder, tops);
  std::vector<std::string> searched;
  for (const std::string& candidate : folders) {
    if (candidate.empty() || std::ranges::count(searched, candidate) > 0) continue;
    searched.push_back(candidate);
    Found found = load(joinPath(candidate, name), name);
    if (found.file ? !passed.contains(found.file->path()) : !found.problem.empty()) return found;
  }

  SourceProvider::Matches matches = sources_.findInWorkspace(name, unit_.path);
  awaitsIndex_ = awaitsIndex_ || !matches.complete;
  std::erase_if(matches.paths, [&](const std::string& path) { return passed.contains(path); });
  const std::string root = roots.empty() ? "" : roots.front();
  if (matches.paths.empty()) return {.searched = searched.empty() ? "" : searchNote(searched, root)};
  if (matches.paths.size() == 1) return load(matches.paths.front(), name);
  return {nullptr, ambiguous(name, std::move(matches.paths), root)};
}

IncludeSearch::Found IncludeSearch::load(const std::string& path, const std::string& name) {
  const SourceProvider::Loaded loaded = sources_.load(path, unit_.replacements);
  if (loaded.file) return {loaded_.try_emplace(loaded.file->path(), loaded.file).first->second, {}};
  return {nullptr, loaded.problem.empty() ? "" : fmt::format("cannot read '{}': {}", name, loaded.problem)};
}

}  // namespace oclsp
