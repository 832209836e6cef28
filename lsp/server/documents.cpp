#include "lsp/server/documents.hpp"

#include <utility>

#include "base/paths.hpp"

namespace oclsp {
namespace {

std::string keyOf(const protocol::Uri& uri) {
  return uri.path().value_or(uri.spelling());
}

}  // namespace

Document& Documents::open(const protocol::Uri& uri) {
  std::string path = pathOf(uri);
  lastSpelling_[path] = uri;
  return open_[keyOf(uri)] = {uri, std::move(path)};
}

void Documents::close(const protocol::Uri& uri) {
  const auto closed = open_.extract(keyOf(uri));
  if (!closed) return;
  for (const Document* other : showing(closed.mapped().path)) lastSpelling_[other->path] = other->uri;
}

Document* Documents::find(const protocol::Uri& uri) {
  const auto found = open_.find(keyOf(uri));
  return found == open_.end() ? nullptr : &found->second;
}

std::vector<const Document*> Documents::showing(const std::string& path) const {
  std::vector<const Document*> documents;
  for (const auto& [key, document] : open_) {
    if (document.path == path) documents.push_back(&document);
  }
  return documents;
}

void Documents::addFolder(const protocol::Uri& uri) {
  removeFolder(uri);
  if (const auto path = uri.path()) folders_.push_back({uri, canonicalPath(*path)});
}

void Documents::removeFolder(const protocol::Uri& uri) {
  const std::string path = pathOf(uri);
  std::erase_if(folders_, [&](const Folder& folder) { return folder.uri == uri || folder.path == path; });
}

std::vector<Document> Documents::relinkedDocuments() const {
  std::vector<Document> relinked;
  for (const auto& [key, document] : open_) {
    if (isAbsolute(key) && canonicalPath(key) != document.path) relinked.push_back(document);
  }
  return relinked;
}

bool Documents::followLinks() {
  std::erase_if(lastSpelling_, [](const auto& entry) {
    const std::string spelled = keyOf(entry.second);
    return spelled != entry.first && canonicalPath(spelled) != entry.first;
  });
  bool changed = false;
  for (Folder& folder : folders_) {
    const std::string path = canonicalPath(keyOf(folder.uri));
    changed = std::exchange(folder.path, path) != path || changed;
  }
  return changed;
}

std::string Documents::pathOf(const protocol::Uri& uri) const {
  if (const auto found = open_.find(keyOf(uri)); found != open_.end()) return found->second.path;
  const auto path = uri.path();
  return path ? canonicalPath(*path) : uri.spelling();
}

protocol::Uri Documents::uriOf(const std::string& path) const {
  if (const auto found = lastSpelling_.find(path); found != lastSpelling_.end()) return found->second;
  if (!isAbsolute(path)) return protocol::Uri(path);
  for (const Folder& folder : folders_) {
    if (isWithin(path, folder.path)) {
      return protocol::Uri::fromPath(joinPath(*folder.uri.path(), displayPath(path, folder.path)));
    }
  }
  return protocol::Uri::fromPath(path);
}

}  // namespace oclsp
