#include "lsp/project/folder_index.hpp"

#include <algorithm>
#include <array>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "lsp/project/mentions.hpp"
#include "lsp/settings/configuration.hpp"

namespace oclsp {
namespace {

const std::atomic<bool> neverCancelled{false};

/// A header may have any extension, so only the commonest other kinds of file are left out, to save memory.
bool mayBeSource(std::string_view path) {
  constexpr std::array others{".a",    ".class", ".cmake", ".css",  ".d",   ".go", ".gz",  ".html",
                              ".java", ".jpg",   ".js",    ".json", ".md",  ".o",  ".obj", ".png",
                              ".py",   ".pyc",   ".rs",    ".so",   ".svg", ".ts", ".xml"};
  return std::ranges::find(others, extensionOf(path)) == others.end();
}

template <typename PathsByName>
const std::set<std::string>& pathsUnder(const PathsByName& paths, std::string_view name) {
  static const std::set<std::string> none;
  const auto found = paths.find(name);
  return found == paths.end() ? none : found->second;
}

}  // namespace

FolderIndex FolderIndex::scan(const std::string& folder, bool recursive, const std::atomic<bool>& cancelled) {
  FolderIndex index;
  size_t seen = 0;
  walkFiles(folder, recursive, [&](std::string path) {
    index.overfull_ = ++seen > limits::workspaceFiles;
    if (index.overfull_) return false;
    if (isSettingsFile(path)) index.settingsAndLinks_.push_back(path);
    if (hasOpenClExtension(path)) {
      // Its own path identifies a linked kernel, but an include spells the link's name.
      std::string canonical = canonicalPath(path);
      if (canonical != path) index.settingsAndLinks_.push_back(path);
      if (fileNameOf(canonical) == fileNameOf(path)) path = canonical;
      index.pending_.insert(std::move(canonical));
    }
    if (mayBeSource(path)) index.named_[std::string(fileNameOf(path))].insert(path);
    return !cancelled;
  });
  index.readPending(cancelled);
  return index;
}

void FolderIndex::update(const std::string& path) {
  if (mayBeSource(path)) named_[std::string(fileNameOf(path))].insert(path);
  if (matters(path)) pending_.insert(path);
  readPending(neverCancelled);
}

void FolderIndex::update(const std::string& path, std::vector<std::string> mentions) {
  if (isAbsolute(path) && mayBeSource(path)) named_[std::string(fileNameOf(path))].insert(path);
  setMentions(path, std::move(mentions));
  readPending(neverCancelled);
}

bool FolderIndex::remove(const std::string& path) {
  const auto gone = [&](const std::string& file) { return isWithin(file, path); };
  for (auto entry = mentions_.lower_bound(path);
       entry != mentions_.end() && entry->first.starts_with(path);) {
    if (gone(entry->first)) setMentions(entry->first, {});
    entry = gone(entry->first) ? mentions_.erase(entry) : std::next(entry);
  }
  if (has(path)) return named_.find(fileNameOf(path))->second.erase(path) > 0;
  if (!mayBeSource(path)) return false;
  size_t removed = 0;
  for (auto& [name, paths] : named_) removed += std::erase_if(paths, gone);
  return removed > 0;
}

bool FolderIndex::has(const std::string& path) const {
  return filesNamed(fileNameOf(path)).contains(path);
}

const std::set<std::string>& FolderIndex::filesNamed(std::string_view name) const {
  return pathsUnder(named_, name);
}

const std::set<std::string>& FolderIndex::filesMentioning(std::string_view name) const {
  return pathsUnder(mentioning_, name);
}

std::vector<std::string> FolderIndex::openClFiles() const {
  std::vector<std::string> files;
  for (const auto& [path, mentions] : mentions_) {
    if (hasOpenClExtension(path)) files.push_back(path);
  }
  return files;
}

bool FolderIndex::matters(const std::string& path) const {
  return hasOpenClExtension(path) || mentions_.contains(path) || !filesMentioning(fileNameOf(path)).empty();
}

void FolderIndex::setMentions(const std::string& path, std::vector<std::string> mentions) {
  std::vector<std::string>& known = mentions_[path];
  for (const std::string& name : known) mentioning_[name].erase(path);
  known = std::move(mentions);
  for (const std::string& name : known) {
    std::set<std::string>& users = mentioning_[name];
    users.insert(path);
    if (users.size() > 1) continue;
    for (const std::string& header : filesNamed(name)) {
      if (!mentions_.contains(header)) pending_.insert(header);
    }
  }
}

void FolderIndex::readPending(const std::atomic<bool>& cancelled) {
  while (!pending_.empty() && !cancelled) {
    const std::string path = std::move(pending_.extract(pending_.begin()).value());
    setMentions(path, mentionedNames(decodeFile(readFile(path, limits::sourceBytes).bytes.value_or(""))));
  }
}

}  // namespace oclsp
