// Runs code that may crash, hang or leak, such as a driver, as three processes. The child does the work. The
// parent runs no foreign code, so it can enforce the limits, say how the child ended, and tidy up, on a
// remote too. A third process does nothing unless the parent is killed: then it ends the child and removes
// the child's folder, which a confined child could not do. On Windows a job object ends the child then, and
// the next worker removes the folder.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/os/parent_channel.hpp"
#include "base/os/path.hpp"

namespace oclsp {

struct SupervisedEnd {
  /// A crash during work, or too much memory.
  bool crashed = false;
  /// With neither, something else ended the child, and trying again may work.
  bool timedOut = false;
  /// A clause such as "was killed by SIGSEGV".
  std::string cause;
  std::string lastOutput;
};

struct SupervisorPipes;

class Supervisor {
 public:
  /// From here on, a request to terminate is held until `run` can act on it.
  explicit Supervisor(uint64_t memoryBytes);
  ~Supervisor();

  /// Windows cannot fork, so there the child is this program started anew. This is set in that child, which
  /// must then do the work itself, with no call of `run`.
  const std::optional<Path>& folderOfChild() const { return folderOfChild_; }

  /// Runs `work` in the child, and returns in the parent once the child, all that it started and `folder`
  /// have gone. Empty if that is because the server hung up on `channel`.
  std::optional<SupervisedEnd> run(const ParentChannel& channel, const Path& folder,
                                   const std::function<void()>& work);

  // For the child. Time and memory are watched only during work, so that an idle worker never wakes.
  void beginWork(std::chrono::milliseconds timeout) const;
  void endWork() const;
  bool memoryIsHalfUsed() const;

 private:
  void tellParent(int64_t allowedMilliseconds) const;

  uint64_t memoryBytes_;
  std::optional<Path> folderOfChild_;
  std::unique_ptr<SupervisorPipes> pipes_;
};

}  // namespace oclsp
