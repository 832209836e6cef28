#include "lsp/workspace/project.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/background.hpp"
#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/preprocess/include_search.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/pyopencl.hpp"

namespace oclsp {

Project::Project(EventLoop& loop)
    : configuration_(std::bind_front(&Project::missingForcedIncludes, this)),
      hosts_(loop, store_),
      hostClues_(loop, *this),
      kernels_(loop, *this, store_),
      index_(loop, store_,
             {std::bind_front(&Project::folderScanned, this),
              std::bind_front(&Project::documentChanged, this)}) {}

void Project::setRoots(std::vector<Path> folders) {
  unitFiles_.forgetAll();
  hostClues_.diskChanged({});
  index_.setRoots(std::move(folders));
}

std::vector<std::string> Project::indexWarnings() const {
  return collect(index_.overfullFolders(), [&](const Path& folder) {
    return fmt::format(
        "'{}' holds more than the limit of {} files, and the rest are not indexed. Headers among them, and "
        "the kernels that use a header, may not be found. Work in a smaller folder, or set \"includeDirs\" "
        "in oclsp.json",
        folder.str(), limits::workspaceFiles);
  });
}

void Project::setBuffer(const SourceId& document, TextPtr text, const std::string& languageId) {
  if (store_.bufferOf(document) == nullptr) unitFiles_.forget(document.name());
  // Opening a file outside the workspace brings in the files beside it.
  if (store_.bufferOf(document) == nullptr && rootsOf(document).empty())
    hostClues_.diskChanged(document.file());
  store_.setBuffer(document, std::move(text), languageId);
  index_.bufferChanged(document);
  hosts_.bufferChanged(document);
}

void Project::closeBuffer(const SourceId& document) {
  store_.closeBuffer(document);
  store_.forget(document.file());
  index_.changed(document);
  hosts_.bufferChanged(document);
}

std::vector<SourceId> Project::openBuffers() const {
  return collect(store_.buffers(), [](const auto& buffer) { return buffer.first; });
}

bool Project::diskChanged(const Path& path) {
  store_.forget(path);
  hosts_.diskChanged(path);
  const bool heldHosts = hostClues_.diskChanged(path);
  kernels_.forget(path);
  if (isFolder(path) && path.canonical() != path) {
    configuration_.linksChanged();
    unitFiles_.forgetAll();
  }
  return index_.changed(path) || heldHosts;
}

bool Project::lacksInclude(const PreparedUnit& unit) {
  const IncludeSearch search(unit.unit, *this);
  return std::ranges::any_of(unit.includes, [&](const Include& include) {
    return include.live && include.target.empty() && !search.ignores(include.name);
  });
}

SourceProvider::Loaded Project::load(const SourceId& source, const Replacements& replacements) {
  if (!source.isRegion()) return store_.load(source, replacements);
  const HostFilePtr host = hosts_.find(source);
  return {host ? host->load(source, replacements) : nullptr};
}

SourceProvider::Matches Project::findInWorkspace(const std::string& name, const SourceId& from) {
  Matches matches{index_.find(name, from), indexed()};
  if (matches.paths.size() == 1 || !isPyOpenClHeader(name)) return matches;
  const Path installed = findPyOpenClHeader(name, from.file().parent());
  return installed.empty() ? matches : Matches{{installed}};
}

TextPtr Project::textOf(const SourceId& source) {
  if (const OpenBuffer* buffer = store_.bufferOf(source)) return buffer->text;
  const SourcePtr file = load(source.document()).file;
  return file ? file->text() : nullptr;
}

std::vector<SourceId> Project::openClFiles(const Path& folder) {
  std::vector<SourceId> files = allOpenClFiles();
  std::erase_if(files, [&](const SourceId& file) {
    return (!folder.empty() && file.file().parent() != folder) || configuration_.excludes(file);
  });
  return files;
}

std::vector<SourceId> Project::openClFilesWith(std::string_view word, const SourceId& near) {
  std::vector<SourceId> files = openClFiles();
  std::ranges::stable_sort(files, std::greater(), [&](const SourceId& file) {
    return sharedFolders(file.file().str(), near.file().str());
  });
  files.resize(std::min(files.size(), limits::filesSearchedForName));
  // Most files lack the word, and need not be lexed.
  std::erase_if(files, [&](const SourceId& file) {
    const OpenBuffer* buffer = store_.bufferOf(file);
    const TextPtr text = buffer != nullptr
                             ? buffer->text
                             : makeText(readText(file.file(), limits::mebibyte).text.value_or(""));
    return findWord(text->view(), word) == npos;
  });
  return files;
}

std::vector<SourceId> Project::possibleUsersOf(const SourceId& source) {
  std::vector<SourceId> users = search_.possibleUsers(source, SIZE_MAX);
  std::erase_if(users,
                [&](const SourceId& user) { return !standsAlone(user) || configuration_.excludes(user); });
  return users;
}

void Project::folderScanned(const FolderIndex& folder) {
  configuration_.noteFound(folder.settingsAndLinks());
  configuration_.filesChanged();
  unitFiles_.forgetAll();
}

void Project::documentChanged(const SourceId& document, bool onlyText) {
  if (!onlyText || store_.bufferOf(document) == nullptr) unitFiles_.forget(document.name());
  if (!document.isFile()) return;
  const Path& path = document.file();
  store_.forget(path);
  if (isSettingsFile(path) || hasOpenClExtension(path.fileName())) configuration_.noteFound({path});
  if (!onlyText) configuration_.fileCameOrWent(path);
}

/// Finds nothing until the workspace, where the files may be, has been indexed.
std::map<std::string, std::string> Project::missingForcedIncludes(const SourceId& source) {
  std::map<std::string, std::string> missing;
  if (!indexed() || (roots().empty() && store_.bufferOf(source) == nullptr) || !load(source).file)
    return missing;
  for (const ProgramPtr& program : programsFor(source)) {
    const Unit& unit = program->unitFor(source);
    IncludeSearch search(unit, *this);
    for (const std::string& name : unit.forcedIncludes) {
      const auto& found = search.find(name, false, unit.source);
      if (found.file || search.ignores(name)) continue;
      missing[name] =
          found.problem.empty() ? "no such file in the include folders or the workspace" : found.problem;
    }
  }
  return missing;
}

Callback<std::vector<Path>> filesBelow(EventLoop& loop, const Path& folder) {
  const auto walk = [folder](const std::atomic<bool>& cancelled) {
    std::vector<Path> found;
    walkFiles(folder, true, [&](Path path) { return found.push_back(std::move(path)), !cancelled; });
    return found;
  };
  return Callback<std::vector<Path>>(std::bind_front(inBackground<std::vector<Path>>, std::ref(loop), walk));
}

}  // namespace oclsp
