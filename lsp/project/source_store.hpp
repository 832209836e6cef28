#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.hpp"
#include "lsp/source/assemble.hpp"

namespace oclsp {

/// The current text of each file: its open buffer, or else the disk. A file is read and prepared again only
/// when it has changed, or when memory was needed for others.
class SourceStore {
 public:
  struct Buffer {
    TextPtr text;
    std::string languageId;
    /// Each is of the text that it was last needed for.
    std::vector<std::pair<Replacements, SourcePtr>> prepared;
  };

  void setBuffer(const std::string& path, TextPtr text, const std::string& languageId);
  void closeBuffer(const std::string& path) { buffers_.erase(path); }
  const std::map<std::string, Buffer>& buffers() const { return buffers_; }
  /// For a change that stamps may not show: they are coarse, and a link may lead to the same file elsewhere.
  void forget(const std::string& path);

  /// `path` need not be canonical.
  SourceProvider::Loaded load(const std::string& path, const Replacements& replacements);

 private:
  struct DiskFile {
    FileStamp stamp;
    std::vector<std::pair<Replacements, std::weak_ptr<const SourceFile>>> prepared;
  };

  struct Spelling {
    FileStamp stamp;
    std::string canonical;
  };

  std::string resolve(const std::string& path, const FileStamp& stamp);
  SourceProvider::Loaded loadFromDisk(const std::string& path, const FileStamp& stamp,
                                      const Replacements& replacements);
  void keepAlive(const SourcePtr& file);

  std::map<std::string, Buffer> buffers_;
  std::unordered_map<std::string, DiskFile> disk_;
  std::unordered_map<std::string, Spelling> spellings_;
  /// The files that were used last, oldest first.
  std::deque<SourcePtr> recent_;
  size_t recentBytes_ = 0;
};

}  // namespace oclsp
