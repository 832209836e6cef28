#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "base/os/files.hpp"
#include "lsp/preprocess/prepare.hpp"

namespace oclsp {

struct OpenBuffer {
  TextPtr text;
  std::string languageId;
  /// The sources that have been made from this text.
  std::map<Replacements, SourcePtr> sources;
};

/// The current text of each source: from the open buffer of its document, or else from the disk. A file is
/// read and prepared again only when it has changed, or when its memory was needed for others.
class SourceStore {
 public:
  void setBuffer(const SourceId& document, TextPtr text, const std::string& languageId);
  void closeBuffer(const SourceId& document) { buffers_.erase(document); }
  const std::map<SourceId, OpenBuffer>& buffers() const { return buffers_; }
  /// The buffer of the source's document, or null if that is not open.
  const OpenBuffer* bufferOf(const SourceId& source) const;
  /// Drops what was read from the file. A stamp can miss a change: its clock is coarse, and a link may now
  /// lead to the same file in another folder.
  void forget(const Path& path);

  /// A whole document. The path in `spelled` need not be canonical. That of the result is.
  SourceProvider::Loaded load(const SourceId& spelled, const Replacements& replacements);

 private:
  struct DiskFile {
    FileStamp stamp;
    std::map<Replacements, std::weak_ptr<const SourceFile>> sources;
  };

  struct ResolvedPath {
    FileStamp stamp;
    Path canonical;
  };

  Path resolve(const Path& path, const FileStamp& stamp);
  SourceProvider::Loaded loadFromDisk(const SourceId& source, const FileStamp& stamp,
                                      const Replacements& replacements);
  void keepAlive(const SourcePtr& file);

  /// By document.
  std::map<SourceId, OpenBuffer> buffers_;
  std::unordered_map<Path, DiskFile> disk_;
  std::unordered_map<Path, ResolvedPath> resolved_;
  /// The files that were used last, oldest first.
  std::deque<SourcePtr> recent_;
  size_t recentBytes_ = 0;
};

}  // namespace oclsp
