#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lsp/syntax/source_id.hpp"

namespace oclsp {

/// The files below one folder, and which names the OpenCL files and their headers mention. It keeps no text.
class FolderIndex {
 public:
  FolderIndex() = default;
  FolderIndex(FolderIndex&&) = default;
  FolderIndex& operator=(FolderIndex&&) = default;

  /// Reads the disk, and so belongs on another thread. Gives up early once `cancelled` is set.
  static FolderIndex scan(const Path& folder, bool recursive, const std::atomic<bool>& cancelled);

  /// Adds a file, or notes that it has changed. The reading is left to `readNext`.
  void update(const Path& path);
  /// For an open buffer. It reads at once the headers that the buffer newly mentions.
  void update(const SourceId& document, std::vector<std::string> mentions);
  void remove(const SourceId& document);
  /// Reads one of the files that wait to be read. Returns false if there is none.
  bool readNext();

  bool has(const Path& path) const { return files_.contains(path); }
  /// The first file below `folder` that sorts after `previous`, or else empty.
  Path nextFileBelow(const Path& folder, const Path& previous = {}) const;
  std::vector<Path> filesNamed(std::string_view name) const;
  const std::set<SourceId>& filesMentioning(std::string_view name) const;
  const std::set<SourceId>& openClFiles() const { return openClFiles_; }
  /// The settings files that the scan met, and the OpenCL files that it met through a symbolic link.
  const std::vector<Path>& settingsAndLinks() const { return settingsAndLinks_; }
  /// Files were left out, because of the limit on their number.
  bool overfull() const { return overfull_; }

 private:
  struct NamedFile {
    std::string_view name;
    std::string_view path;

    bool operator<(const NamedFile& other) const {
      constexpr FileNameOrder before;
      return before(name, other.name) || (!before(other.name, name) && path < other.path);
    }
  };

  void add(const Path& path);
  void setMentions(const SourceId& document, std::vector<std::string> mentions);

  std::vector<Path> settingsAndLinks_;
  bool overfull_ = false;
  std::set<Path> files_;
  /// The name and the path of each of `files_`, which own the text.
  std::set<NamedFile> named_;
  std::set<SourceId> openClFiles_;
  std::map<std::string, std::set<SourceId>, FileNameOrder> mentioning_;
  std::map<SourceId, std::vector<std::string>> mentions_;
  /// OpenCL files, and files that others mention, that are yet to be read.
  std::set<Path> pending_;
};

}  // namespace oclsp
