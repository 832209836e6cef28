#include "lsp/project/source_store.hpp"

#include <algorithm>

#include "base/encoding.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t recentBytesKept = 12 * limits::mebibyte;
constexpr size_t recentFilesKept = 256;

}  // namespace

void SourceStore::setBuffer(const std::string& path, TextPtr text, const std::string& languageId) {
  Buffer& buffer = buffers_[path];
  std::erase_if(buffer.prepared, [&](const auto& entry) { return entry.second->text() != buffer.text; });
  buffer.text = std::move(text);
  buffer.languageId = languageId;
}

void SourceStore::forget(const std::string& path) {
  disk_.erase(path);
  if (!spellings_.empty()) spellings_.clear();
}

SourceProvider::Loaded SourceStore::load(const std::string& path, const Replacements& replacements) {
  auto buffer = buffers_.find(path);
  if (buffer == buffers_.end()) {
    if (!isAbsolute(path)) return {};
    const FileStamp stamp = stampOf(path);
    const std::string canonical = resolve(path, stamp);
    buffer = buffers_.find(canonical);
    if (buffer == buffers_.end()) return loadFromDisk(canonical, stamp, replacements);
  }
  auto& [text, languageId, prepared] = buffer->second;
  if (text->size() > limits::sourceBytes) {
    return {nullptr, "it is larger than the limit of " + readableBytes(limits::sourceBytes)};
  }
  const auto known =
      std::ranges::find(prepared, replacements, [](const auto& entry) -> auto& { return entry.first; });
  SourcePtr& file =
      known != prepared.end() ? known->second : prepared.emplace_back(replacements, nullptr).second;
  if (!file || file->text() != text)
    file = std::make_shared<const SourceFile>(buffer->first, text, replacements, file.get());
  return {file, {}};
}

/// Resolving links takes a system call for each folder, so it is done only where the answer can matter.
std::string SourceStore::resolve(const std::string& path, const FileStamp& stamp) {
  if (stamp.kind != FileKind::Regular) {
    const auto sameName = [&](const auto& buffer) { return fileNameOf(buffer.first) == fileNameOf(path); };
    return std::ranges::any_of(buffers_, sameName) ? canonicalPath(path) : path;
  }
  Spelling& spelling = spellings_[path];
  // A file keeps its stamp when its folder is renamed.
  if (spelling.stamp != stamp || (spelling.canonical != path && stampOf(spelling.canonical) != stamp))
    spelling = {stamp, canonicalPath(path)};
  return spelling.canonical;
}

SourceProvider::Loaded SourceStore::loadFromDisk(const std::string& path, const FileStamp& stamp,
                                                 const Replacements& replacements) {
  if (stamp.kind == FileKind::Missing || stamp.kind == FileKind::Folder) return {};
  DiskFile& known = disk_[path];
  if (known.stamp != stamp) known = {stamp, {}};
  std::erase_if(known.prepared, [](const auto& entry) { return entry.second.expired(); });
  SourcePtr file;
  for (const auto& [words, weak] : known.prepared) {
    if (words == replacements) file = weak.lock();
  }
  if (!file) {
    FileContent content = readFile(path, limits::sourceBytes);
    if (!content.bytes) return {nullptr, content.problem};
    file = std::make_shared<const SourceFile>(path, makeText(decodeFile(std::move(*content.bytes))),
                                              replacements);
    known.prepared.emplace_back(replacements, file);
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
