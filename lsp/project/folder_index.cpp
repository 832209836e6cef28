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

/// A header may have any extension, so only the commonest other kinds of file are left out, to save memory.
bool mayBeSource(std::string_view path) {
  constexpr std::array others{".a",    ".class", ".cmake", ".css",  ".d",   ".go", ".gz",  ".html",
                              ".java", ".jpg",   ".js",    ".json", ".md",  ".o",  ".obj", ".png",
                              ".py",   ".pyc",   ".rs",    ".so",   ".svg", ".ts", ".xml"};
  return std::ranges::find(others, extensionOf(path)) == others.end();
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
    index.add(path);
    return !cancelled;
  });
  while (!cancelled && index.readNext()) {
  }
  return index;
}

void FolderIndex::add(const std::string& path) {
  if (!isAbsolute(path) || !mayBeSource(path)) return;
  const std::string& kept = *files_.insert(path).first;
  named_.emplace(fileNameOf(kept), kept);
}

void FolderIndex::update(const std::string& path) {
  if (files_.size() >= limits::workspaceFiles && !has(path)) {
    overfull_ = true;
    return;
  }
  add(path);
  if (matters(path)) pending_.insert(path);
}

void FolderIndex::update(const std::string& path, std::vector<std::string> mentions) {
  add(path);
  pending_.erase(path);
  setMentions(path, std::move(mentions));
  while (readNext()) {
  }
}

void FolderIndex::remove(const std::string& path) {
  setMentions(path, {});
  mentions_.erase(path);
  openClFiles_.erase(path);
  pending_.erase(path);
  named_.erase({fileNameOf(path), path});
  files_.erase(path);
}

bool FolderIndex::readNext() {
  if (pending_.empty()) return false;
  const std::string path = std::move(pending_.extract(pending_.begin()).value());
  setMentions(path, mentionedNames(decodeFile(readFile(path, limits::sourceBytes).bytes.value_or(""))));
  return true;
}

std::string FolderIndex::nextFileBelow(std::string_view folder, const std::string& previous) const {
  const auto next = files_.upper_bound(std::max(previous, joinPath(folder, "")));
  return next != files_.end() && isWithin(*next, folder) ? *next : "";
}

std::vector<std::string> FolderIndex::filesNamed(std::string_view name) const {
  std::vector<std::string> paths;
  for (auto file = named_.lower_bound({name, ""}); file != named_.end() && file->first == name; ++file)
    paths.emplace_back(file->second);
  return paths;
}

const std::set<std::string>& FolderIndex::filesMentioning(std::string_view name) const {
  static const std::set<std::string> none;
  const auto found = mentioning_.find(name);
  return found == mentioning_.end() ? none : found->second;
}

bool FolderIndex::matters(const std::string& path) const {
  return hasOpenClExtension(path) || mentions_.contains(path) || !filesMentioning(fileNameOf(path)).empty();
}

void FolderIndex::setMentions(const std::string& path, std::vector<std::string> mentions) {
  if (hasOpenClExtension(path)) openClFiles_.insert(path);
  std::vector<std::string>& known = mentions_[path];
  if (known == mentions) return;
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

}  // namespace oclsp
