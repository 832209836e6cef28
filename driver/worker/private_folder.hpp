#pragma once

#include <string>

#include "base/process.hpp"

namespace oclsp {

/// A temporary folder that takes everything a driver writes. Several processes share it, so it is removed by
/// a call and not by the destructor.
class PrivateFolder {
 public:
  /// Also removes the folders of workers whose processes were killed at once.
  PrivateFolder();

  /// Why there is no folder, as a sentence, or empty.
  const std::string& problem() const { return problem_; }

  const std::string& path() const { return path_; }
  /// Why a compiler could not write here now, such as a full disk, as a clause. Empty if it could.
  std::string lackOfRoom() const;

  /// Makes the loader see only `library`, turns the drivers' disk caches off, and moves this process into an
  /// empty folder, since Rusticl and Oclgrind prefer a file there to an embedded header.
  void prepareFor(const std::string& library) const;
  /// PoCL leaves files behind for each build, even with its cache off.
  void clearCache() const;
  void remove() const;

 private:
  std::string path_;
  std::string problem_;
  /// Shows that the folder is in use.
  Descriptor lock_;
};

}  // namespace oclsp
