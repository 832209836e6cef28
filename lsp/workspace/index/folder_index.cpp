#include "lsp/workspace/index/folder_index.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/index/mentions.hpp"
#include "lsp/workspace/settings/configuration.hpp"

namespace oclsp {
namespace {

/// A header may have any extension, so only the commonest other kinds of file are left out, to save memory.
bool mayBeSource(const Path& path) {
  constexpr std::array others{".a",    ".class", ".cmake", ".css",  ".d",   ".go", ".gz",  ".html",
                              ".java", ".jpg",   ".js",    ".json", ".md",  ".o",  ".obj", ".png",
                              ".py",   ".pyc",   ".rs",    ".so",   ".svg", ".ts", ".xml"};
  return std::ranges::find(others, path.extension()) == others.end();
}

}  // namespace

FolderIndex FolderIndex::scan(const Path& folder, bool recursive, const std::atomic<bool>& cancelled) {
  FolderIndex index;
  size_t seen = 0;
  walkFiles(folder, recursive, [&](Path path) {
    index.overfull_ = ++seen > limits::workspaceFiles;
    if (index.overfull_) return false;
    if (isSettingsFile(path)) index.settingsAndLinks_.push_back(path);
    if (hasOpenClExtension(path.fileName())) {
      // A linked kernel is indexed under its canonical path, unless the link has another name, by which an
      // `#include` must be able to find it.
      Path canonical = path.canonical();
      if (canonical != path) index.settingsAndLinks_.push_back(path);
      if (canonical.fileName() == path.fileName()) path = canonical;
      index.pending_.insert(std::move(canonical));
    }
    index.add(path);
    return !cancelled;
  });
  while (!cancelled && index.readNext()) {
  }
  return index;
}

void FolderIndex::add(const Path& path) {
  if (!mayBeSource(path)) return;
  const Path& kept = *files_.insert(path).first;
  named_.insert({kept.fileName(), kept.str()});
}

void FolderIndex::update(const Path& path) {
  if (files_.size() >= limits::workspaceFiles && !has(path)) {
    overfull_ = true;
    return;
  }
  add(path);
  if (hasOpenClExtension(path.fileName()) || mentions_.contains(path) ||
      !filesMentioning(path.fileName()).empty())
    pending_.insert(path);
}

void FolderIndex::update(const SourceId& document, std::vector<std::string> mentions) {
  if (document.isFile()) add(document.file());
  pending_.erase(document.file());
  setMentions(document, std::move(mentions));
  while (readNext()) {
  }
}

void FolderIndex::remove(const SourceId& document) {
  setMentions(document, {});
  mentions_.erase(document);
  openClFiles_.erase(document);
  const Path& path = document.file();
  pending_.erase(path);
  named_.erase({path.fileName(), path.str()});
  files_.erase(path);
}

bool FolderIndex::readNext() {
  if (pending_.empty()) return false;
  const Path path = std::move(pending_.extract(pending_.begin()).value());
  setMentions(path, mentionedNames(readText(path, limits::sourceBytes).text.value_or("")));
  return true;
}

Path FolderIndex::nextFileBelow(const Path& folder, const Path& previous) const {
  const auto next = files_.upper_bound(std::max(previous, folder / ""));
  return next != files_.end() && next->isWithin(folder) ? *next : Path();
}

std::vector<Path> FolderIndex::filesNamed(std::string_view name) const {
  std::vector<Path> paths;
  for (auto file = named_.lower_bound({name, ""}); file != named_.end() && !FileNameOrder()(name, file->name);
       ++file)
    paths.emplace_back(file->path);
  return paths;
}

const std::set<SourceId>& FolderIndex::filesMentioning(std::string_view name) const {
  static const std::set<SourceId> none;
  const auto found = mentioning_.find(name);
  return found == mentioning_.end() ? none : found->second;
}

void FolderIndex::setMentions(const SourceId& document, std::vector<std::string> mentions) {
  if (hasOpenClExtension(document.name())) openClFiles_.insert(document);
  std::vector<std::string>& known = mentions_[document];
  if (known == mentions) return;
  for (const std::string& name : known) mentioning_[name].erase(document);
  known = std::move(mentions);
  for (const std::string& name : known) {
    std::set<SourceId>& users = mentioning_[name];
    users.insert(document);
    if (users.size() > 1) continue;
    for (const Path& header : filesNamed(name)) {
      if (!mentions_.contains(header)) pending_.insert(header);
    }
  }
}

}  // namespace oclsp
