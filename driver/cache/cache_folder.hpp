#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/path.hpp"

namespace oclsp {

/// A private folder of bounded size, with one file for each key, which is a `contentHash`. Any number of
/// threads and processes may use it at once, with no lock. It blocks, and ignores every failure.
///
/// The first two digits of a key name its subfolder, and each of those has an equal share of the size. So
/// making room takes a look at one subfolder alone.
class CacheFolder {
 public:
  CacheFolder(Path root, uint64_t mostBytes);

  std::optional<std::string> read(const std::string& key) const;
  void markUsed(const std::string& key) const;
  /// The file counts as last used `age` ago. Then the least recently used files go, until the rest fit.
  void write(const std::string& key, std::string_view bytes, std::chrono::seconds age) const;

 private:
  Path fileOf(const std::string& key) const;
  void makeRoomIn(const Path& subfolder) const;

  Path root_;
  uint64_t share_;
};

}  // namespace oclsp
