#include "lsp/server/documents.hpp"

#include <utility>

namespace oclsp {
namespace {

SourceId spelledSource(const protocol::Uri& uri) {
  const std::optional<Path> path = uri.path();
  return path ? *path : SourceId::ofBuffer(uri.spelling());
}

SourceId withLinksFollowed(const SourceId& spelled) {
  return spelled.isFile() ? spelled.file().canonical() : spelled;
}

}  // namespace

Document& Documents::open(const protocol::Uri& uri) {
  SourceId source = sourceOf(uri);
  lastSpelling_[source] = uri;
  return open_[spelledSource(uri)] = {uri, std::move(source)};
}

void Documents::close(const protocol::Uri& uri) {
  const auto closed = open_.extract(spelledSource(uri));
  if (!closed) return;
  for (const Document* other : showing(closed.mapped().source)) lastSpelling_[other->source] = other->uri;
}

Document* Documents::find(const protocol::Uri& uri) {
  const auto found = open_.find(spelledSource(uri));
  return found == open_.end() ? nullptr : &found->second;
}

std::vector<const Document*> Documents::showing(const SourceId& source) const {
  std::vector<const Document*> documents;
  for (const auto& [spelled, document] : open_) {
    if (document.source == source) documents.push_back(&document);
  }
  return documents;
}

void Documents::addFolder(const protocol::Uri& uri) {
  removeFolder(uri);
  if (const auto path = uri.path()) folders_.push_back({uri, path->canonical()});
}

void Documents::removeFolder(const protocol::Uri& uri) {
  const Path path = sourceOf(uri).file();
  std::erase_if(folders_, [&](const OpenFolder& folder) { return folder.uri == uri || folder.path == path; });
}

std::vector<Document> Documents::relinkedDocuments() const {
  std::vector<Document> relinked;
  for (const auto& [spelled, document] : open_) {
    if (withLinksFollowed(spelled) != document.source) relinked.push_back(document);
  }
  return relinked;
}

bool Documents::followLinks() {
  std::erase_if(lastSpelling_, [](const auto& entry) {
    const SourceId spelled = spelledSource(entry.second);
    return spelled != entry.first && withLinksFollowed(spelled) != entry.first;
  });
  bool changed = false;
  for (OpenFolder& folder : folders_) {
    const Path path = spelledSource(folder.uri).file().canonical();
    changed = std::exchange(folder.path, path) != path || changed;
  }
  return changed;
}

SourceId Documents::sourceOf(const protocol::Uri& uri) const {
  const SourceId spelled = spelledSource(uri);
  const auto found = open_.find(spelled);
  return found != open_.end() ? found->second.source : withLinksFollowed(spelled);
}

protocol::Uri Documents::uriOf(const SourceId& source) const {
  if (const auto found = lastSpelling_.find(source.document()); found != lastSpelling_.end())
    return found->second;
  if (!source.isFile()) return protocol::Uri(source.spelling());
  for (const OpenFolder& folder : folders_) {
    if (source.file().isWithin(folder.path))
      return protocol::Uri::fromPath(spelledSource(folder.uri).file() / source.displayFrom(folder.path));
  }
  return protocol::Uri::fromPath(source.file());
}

}  // namespace oclsp
