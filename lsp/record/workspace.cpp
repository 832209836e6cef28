#include "lsp/record/workspace.hpp"

#include <algorithm>
#include <tuple>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "lsp/settings/settings.hpp"

namespace oclsp {
namespace {

/// A host's options may name any folder, so only this many files are looked at in one outside the workspace.
constexpr size_t installedFiles = 20'000;

bool exists(std::string_view folder, std::string_view name) {
  return stampOf(joinPath(folder, name)).kind != FileKind::Missing;
}

bool isBuildFolder(std::string_view folder) {
  return exists(folder, "CMakeCache.txt") || exists(folder, "build.ninja") ||
         exists(folder, "CACHEDIR.TAG") || exists(folder, "pyvenv.cfg") || fileNameOf(folder) == "build";
}

bool isGenerated(std::string_view path, std::string_view root) {
  for (std::string_view folder = parentOf(path); folder.size() > root.size(); folder = parentOf(folder)) {
    if (isBuildFolder(folder)) return true;
  }
  return false;
}

bool mayHoldKernelSource(const std::string& path) {
  constexpr std::string_view others[] = {".h", ".hh",  ".hpp", ".inc", ".inl",
                                         ".c", ".clc", ".cu",  ".cuh", ".kernel"};
  return hasOpenClExtension(path) || std::ranges::count(others, extensionOf(path)) > 0;
}

std::vector<std::string> sourceFilesIn(const std::string& folder, size_t maxVisits) {
  std::vector<std::string> files;
  size_t visits = 0;
  walkFiles(folder, true, [&](std::string path) {
    if (mayHoldKernelSource(path) && isValidUtf8(displayPath(path, folder))) files.push_back(std::move(path));
    return ++visits < maxVisits;
  });
  return files;
}

bool haveSameBytes(const std::string& first, const std::string& second) {
  return stampOf(first).size == stampOf(second).size &&
         readFile(first, limits::sourceBytes).bytes == readFile(second, limits::sourceBytes).bytes;
}

}  // namespace

std::string recordingRootFor(const std::string& folder) {
  for (std::string_view above = folder; !above.empty(); above = above == "/" ? "" : parentOf(above)) {
    if (exists(above, recordingFileName) || exists(above, projectFileName)) return std::string(above);
    if (!exists(above, ".git")) continue;
    const bool standsAlone =
        !isGenerated(joinPath(folder, recordingFileName), above) &&
        std::ranges::any_of(sourceFilesIn(folder, limits::workspaceFiles), hasKernelExtension);
    return standsAlone ? folder : std::string(above);
  }
  return folder;
}

Workspace::Workspace(std::string root) : root_(std::move(root)) {
  std::vector<std::tuple<bool, bool, ptrdiff_t, std::string>> ranked;
  for (const std::string& path : sourceFilesIn(root_, limits::workspaceFiles)) {
    ranked.emplace_back(isGenerated(path, root_), !hasOpenClExtension(path), std::ranges::count(path, '/'),
                        path);
  }
  std::ranges::sort(ranked);
  for (const auto& file : ranked) {
    files_.push_back(std::get<std::string>(file));
    filesByName_.emplace(fileNameOf(files_.back()), files_.back());
  }
}

const InstalledCopy* Workspace::installedCopyIn(const std::string& folder) {
  const auto [position, isNew] = copies_.try_emplace(folder);
  if (isNew && !isWithin(folder, root_) && !isWithin(root_, folder)) position->second = compareWith(folder);
  return position->second ? &*position->second : nullptr;
}

/// The original is the workspace's folder with the most files of the same name and content.
std::optional<InstalledCopy> Workspace::compareWith(const std::string& folder) const {
  std::vector<std::string> names;
  std::map<std::string, size_t> identical;
  for (const std::string& path : sourceFilesIn(folder, installedFiles)) {
    const std::string& name = names.emplace_back(displayPath(path, folder));
    for (auto [own, end] = filesByName_.equal_range(std::string(fileNameOf(path))); own != end; ++own) {
      const std::string& ownPath = own->second;
      if (!ownPath.ends_with("/" + name) || isGenerated(ownPath, root_)) continue;
      const std::string original = ownPath.substr(0, ownPath.size() - name.size() - 1);
      if (isWithin(original, root_) && haveSameBytes(path, ownPath)) ++identical[original];
    }
  }
  if (identical.empty()) return std::nullopt;
  InstalledCopy copy{
      std::ranges::max_element(identical, {}, [](const auto& votes) { return votes.second; })->first};
  std::ranges::sort(names);
  for (std::string& name : names) {
    (exists(copy.original, name) ? copy.sharedFiles : copy.otherFiles).push_back(std::move(name));
  }
  return copy;
}

std::vector<Candidate> Workspace::candidates() const {
  std::vector<Candidate> candidates;
  candidates.reserve(files_.size());
  for (const std::string& path : files_) candidates.push_back({path, path});
  // A file that was edited after it was installed is still known by its copy.
  for (const auto& [folder, copy] : copies_) {
    if (!copy) continue;
    for (const std::string& name : copy->sharedFiles) {
      Candidate candidate{joinPath(copy->original, name), joinPath(folder, name)};
      if (!haveSameBytes(candidate.path, candidate.contentPath)) candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

}  // namespace oclsp
