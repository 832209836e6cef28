#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// A temporary folder that only this user can enter. It counts as in use while this process or one that was
/// forked from it lives. Those share it, so the destructor does not remove it.
class PrivateFolder {
 public:
  /// Its name is `prefix` and random letters, and it may hold only the `entries`. Both serve to recognise and
  /// remove such folders that killed processes have left behind.
  PrivateFolder(std::string_view prefix, const std::vector<std::string_view>& entries);

  /// The folder that another process has made.
  explicit PrivateFolder(Path path) : path_(std::move(path)) {}

  /// Why there is no folder, as a sentence, or empty.
  const std::string& problem() const { return problem_; }

  const Path& path() const { return path_; }
  /// Why a compiler could not write here now, such as a full disk, as a clause. Empty if it could.
  std::string lackOfRoom() const;

 private:
  Path path_;
  std::string problem_;
};

}  // namespace oclsp
