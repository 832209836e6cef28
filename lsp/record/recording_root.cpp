#include "lsp/record/recording_root.hpp"

#include <algorithm>
#include <tuple>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/settings/settings.hpp"

namespace oclsp {
namespace {

/// A host's options may name any folder, so only this many files are looked at in one outside the workspace.
constexpr size_t installedFiles = 20'000;

bool isBuildFolder(const Path& folder) {
  return exists(folder / "CMakeCache.txt") || exists(folder / "build.ninja") ||
         exists(folder / "CACHEDIR.TAG") || exists(folder / "pyvenv.cfg") || folder.fileName() == "build";
}

bool mayHoldKernelSource(const Path& path) {
  constexpr std::string_view others[] = {".h", ".hh",  ".hpp", ".inc", ".inl",
                                         ".c", ".clc", ".cu",  ".cuh", ".kernel"};
  return hasOpenClExtension(path.str()) || std::ranges::count(others, path.extension()) > 0;
}

std::vector<Path> sourceFilesIn(const Path& folder, size_t maxVisits) {
  std::vector<Path> files;
  size_t visits = 0;
  walkFiles(folder, true, [&](Path path) {
    if (mayHoldKernelSource(path) && isValidUtf8(path.displayFrom(folder))) files.push_back(std::move(path));
    return ++visits < maxVisits;
  });
  return files;
}

bool haveSameBytes(const Path& first, const Path& second) {
  return stampOf(first).size == stampOf(second).size &&
         readFile(first, limits::sourceBytes).bytes == readFile(second, limits::sourceBytes).bytes;
}

}  // namespace

bool isGenerated(const Path& path, const Path& root) {
  for (Path folder = path.parent(); folder.str().size() > root.str().size(); folder = folder.parent()) {
    if (isBuildFolder(folder)) return true;
  }
  return false;
}

Path recordingRootFor(const Path& folder) {
  for (Path above = folder; !above.empty(); above = above.parent() == above ? Path() : above.parent()) {
    if (exists(above / recordingFileName) || exists(above / projectFileName)) return above;
    if (!exists(above / ".git")) continue;
    const bool standsAlone =
        !isGenerated(folder / recordingFileName, above) &&
        std::ranges::any_of(sourceFilesIn(folder, limits::workspaceFiles), hasKernelExtension, &Path::str);
    return standsAlone ? folder : above;
  }
  return folder;
}

RecordingRoot::RecordingRoot(Path root) : root_(std::move(root)) {
  std::vector<std::tuple<bool, bool, ptrdiff_t, Path>> ranked;
  for (const Path& path : sourceFilesIn(root_, limits::workspaceFiles)) {
    ranked.emplace_back(isGenerated(path, root_), !hasOpenClExtension(path.str()),
                        std::ranges::count(path.str(), '/'), path);
  }
  std::ranges::sort(ranked);
  for (const auto& file : ranked) {
    files_.push_back(std::get<Path>(file));
    filesByName_.emplace(files_.back().fileName(), files_.back());
  }
}

const InstalledCopy* RecordingRoot::installedCopyIn(const Path& folder) {
  const auto [position, isNew] = copies_.try_emplace(folder);
  if (isNew && !folder.isWithin(root_) && !root_.isWithin(folder)) position->second = compareWith(folder);
  return position->second ? &*position->second : nullptr;
}

/// The original is the workspace's folder with the most files of the same name and content.
std::optional<InstalledCopy> RecordingRoot::compareWith(const Path& folder) const {
  std::vector<std::string> names;
  std::map<Path, size_t> identical;
  for (const Path& path : sourceFilesIn(folder, installedFiles)) {
    const std::string& name = names.emplace_back(path.displayFrom(folder));
    for (auto [own, end] = filesByName_.equal_range(std::string(path.fileName())); own != end; ++own) {
      const std::string& ownPath = own->second.str();
      if (!ownPath.ends_with("/" + name) || isGenerated(own->second, root_)) continue;
      const Path original(ownPath.substr(0, ownPath.size() - name.size() - 1));
      if (original.isWithin(root_) && haveSameBytes(path, own->second)) ++identical[original];
    }
  }
  if (identical.empty()) return std::nullopt;
  InstalledCopy copy{
      std::ranges::max_element(identical, {}, [](const auto& votes) { return votes.second; })->first};
  std::ranges::sort(names);
  for (std::string& name : names) {
    (exists(copy.original / name) ? copy.sharedFiles : copy.otherFiles).push_back(std::move(name));
  }
  return copy;
}

std::vector<CandidateFile> RecordingRoot::candidates() const {
  std::vector<CandidateFile> candidates;
  candidates.reserve(files_.size());
  for (const Path& path : files_) candidates.push_back({path, path});
  // A file that was edited after it was installed is still known by its copy.
  for (const auto& [folder, copy] : copies_) {
    if (!copy) continue;
    for (const std::string& name : copy->sharedFiles) {
      CandidateFile candidate{copy->original / name, folder / name};
      if (!haveSameBytes(candidate.path, candidate.contentPath)) candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

}  // namespace oclsp
