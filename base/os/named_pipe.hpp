#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/os/path.hpp"

namespace oclsp {

/// Makes a pipe that any number of other processes can open by its path and write to, as if it were a file.
class NamedPipeReader {
 public:
  /// `take` runs on a thread of its own, and gets the bytes as they come. Throws std::system_error.
  NamedPipeReader(const Path& path, std::function<void(std::string_view)> take);
  /// Returns once `take` has had all that was written before.
  ~NamedPipeReader();

 private:
  struct Reading;
  std::unique_ptr<Reading> reading_;
};

}  // namespace oclsp
