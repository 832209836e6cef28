#include "lsp/workspace/source_store.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/configuration.hpp"

namespace oclsp {
namespace {

constexpr size_t recentBytesKept = 12 * limits::mebibyte;
constexpr size_t recentFilesKept = 256;

}  // namespace

void SourceStore::setBuffer(const SourceId& document, TextPtr text, const std::string& languageId) {
  buffers_[document] = {std::move(text), languageId};
}

const OpenBuffer* SourceStore::bufferOf(const SourceId& source) const {
  const auto found = buffers_.find(source.document());
  return found == buffers_.end() ? nullptr : &found->second;
}

void SourceStore::forget(const Path& path) {
  disk_.erase(path);
  if (!resolved_.empty()) resolved_.clear();
}

SourceProvider::Loaded SourceStore::load(const SourceId& spelled, const Replacements& replacements) {
  SourceId source = spelled;
  auto buffer = buffers_.find(source);
  if (buffer == buffers_.end()) {
    if (!source.isFile()) return {};
    const FileStamp stamp = stampOf(source.file());
    source = resolve(source.file(), stamp);
    buffer = buffers_.find(source);
    if (buffer == buffers_.end()) return loadFromDisk(source, stamp, replacements);
  }
  const TextPtr& text = buffer->second.text;
  if (text->size() > limits::sourceBytes)
    return {nullptr, "it is larger than the limit of " + readableBytes(limits::sourceBytes)};
  SourcePtr& file = buffer->second.sources[replacements];
  if (!file) file = std::make_shared<const SourceFile>(source, text, replacements);
  return {file, {}};
}

/// Resolving links takes a system call for each folder, so it is done only where the answer can matter.
Path SourceStore::resolve(const Path& path, const FileStamp& stamp) {
  if (stamp.kind != FileKind::Regular) {
    const auto sameName = [&](const auto& buffer) { return buffer.first.name() == path.fileName(); };
    return std::ranges::any_of(buffers_, sameName) ? path.canonical() : path;
  }
  ResolvedPath& known = resolved_[path];
  // A file keeps its stamp when its folder is renamed.
  if (known.stamp != stamp || (known.canonical != path && stampOf(known.canonical) != stamp))
    known = {stamp, path.canonical()};
  return known.canonical;
}

SourceProvider::Loaded SourceStore::loadFromDisk(const SourceId& source, const FileStamp& stamp,
                                                 const Replacements& replacements) {
  if (stamp.kind == FileKind::Missing || stamp.kind == FileKind::Folder) return {};
  const Path& path = source.file();
  DiskFile& known = disk_[path];
  if (known.stamp != stamp) known = {stamp, {}};
  std::erase_if(known.sources, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<const SourceFile>& cached = known.sources[replacements];
  SourcePtr file = cached.lock();
  if (!file) {
    DecodedText content =
        isSettingsFile(path) ? readSettingsText(path).decoded : readText(path, limits::sourceBytes);
    if (!content.text) return {nullptr, content.problem};
    file = std::make_shared<const SourceFile>(source, makeText(std::move(*content.text)), replacements);
    cached = file;
  }
  keepAlive(file);
  return {file, {}};
}

void SourceStore::keepAlive(const SourcePtr& file) {
  if (std::erase(recent_, file) == 0) recentBytes_ += file->text()->size();
  recent_.push_back(file);
  for (; recentBytes_ > recentBytesKept || recent_.size() > recentFilesKept; recent_.pop_front()) {
    recentBytes_ -= recent_.front()->text()->size();
  }
}

}  // namespace oclsp
