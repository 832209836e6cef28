#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace oclsp {

/// The files below one folder, and which names the OpenCL files and their headers mention. It keeps no text.
class FolderIndex {
 public:
  FolderIndex() = default;
  FolderIndex(FolderIndex&&) = default;
  FolderIndex& operator=(FolderIndex&&) = default;

  /// Reads the disk, and so belongs on another thread. Gives up early once `cancelled` is set.
  static FolderIndex scan(const std::string& folder, bool recursive, const std::atomic<bool>& cancelled);

  /// Adds a file, or notes that it has changed. The reading is left to `readNext`.
  void update(const std::string& path);
  /// For a file whose text is not the disk's. It reads the headers that the file newly mentions.
  void update(const std::string& path, std::vector<std::string> mentions);
  void remove(const std::string& path);
  /// Reads one of the files that are due. Returns false if there is none.
  bool readNext();

  bool has(const std::string& path) const { return files_.contains(path); }
  /// The first file below `folder` that sorts after `previous`, or else empty.
  std::string nextFileBelow(std::string_view folder, const std::string& previous = "") const;
  std::vector<std::string> filesNamed(std::string_view name) const;
  const std::set<std::string>& filesMentioning(std::string_view name) const;
  const std::set<std::string>& openClFiles() const { return openClFiles_; }
  /// The settings files that the scan met, and the OpenCL files that it met through a symbolic link.
  const std::vector<std::string>& settingsAndLinks() const { return settingsAndLinks_; }
  /// Files were left out, because of the limit on their number.
  bool overfull() const { return overfull_; }

 private:
  void add(const std::string& path);
  bool matters(const std::string& path) const;
  void setMentions(const std::string& path, std::vector<std::string> mentions);

  std::vector<std::string> settingsAndLinks_;
  bool overfull_ = false;
  std::set<std::string> files_;
  /// The name and the path of each of `files_`, which own the text.
  std::set<std::pair<std::string_view, std::string_view>> named_;
  std::set<std::string> openClFiles_;
  std::map<std::string, std::set<std::string>, std::less<>> mentioning_;
  std::map<std::string, std::vector<std::string>> mentions_;
  /// Files that have come to matter and are yet to be read.
  std::set<std::string> pending_;
};

}  // namespace oclsp
