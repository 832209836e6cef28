#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// The files below one folder, and which names the OpenCL files and their headers mention. It keeps no text.
class FolderIndex {
 public:
  /// Reads the disk, and so belongs on another thread. Gives up early once `cancelled` is set.
  static FolderIndex scan(const std::string& folder, bool recursive, const std::atomic<bool>& cancelled);

  /// Adds a file, or reads it again.
  void update(const std::string& path);
  /// For a file whose text is not the disk's.
  void update(const std::string& path, std::vector<std::string> mentions);
  /// Removes a file, or all below a folder. Returns whether there was any.
  bool remove(const std::string& path);

  bool has(const std::string& path) const;
  const std::set<std::string>& filesNamed(std::string_view name) const;
  const std::set<std::string>& filesMentioning(std::string_view name) const;
  std::vector<std::string> openClFiles() const;
  /// The settings files that the scan met, and the OpenCL files that it met through a symbolic link.
  const std::vector<std::string>& settingsAndLinks() const { return settingsAndLinks_; }
  /// The scan stopped at the limit on files.
  bool overfull() const { return overfull_; }

 private:
  using PathsByName = std::map<std::string, std::set<std::string>, std::less<>>;

  bool matters(const std::string& path) const;
  void setMentions(const std::string& path, std::vector<std::string> mentions);
  void readPending(const std::atomic<bool>& cancelled);

  std::vector<std::string> settingsAndLinks_;
  bool overfull_ = false;
  PathsByName named_;
  PathsByName mentioning_;
  std::map<std::string, std::vector<std::string>> mentions_;
  /// Files that have come to matter and are yet to be read.
  std::set<std::string> pending_;
};

}  // namespace oclsp
