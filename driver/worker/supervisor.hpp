// A worker is three processes. The child loads the driver. The parent runs no foreign code, so it can enforce
// the limits, say how the child ended, and tidy up, on a remote too. The janitor does nothing unless the
// parent is killed: then it ends the child and removes the folder, which the confined child could not.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "base/process.hpp"
#include "driver/wire/messages.hpp"
#include "driver/worker/private_folder.hpp"

namespace oclsp {

class Supervisor {
 public:
  /// From here on, a request to terminate is held until `run` can act on it.
  Supervisor();

  /// Runs `work` in the child, and returns in the parent once the child, all that it started and the folder
  /// have gone. Empty if that is because the server hung up on `serverInput`.
  std::optional<wire::Died> run(int serverInput, const PrivateFolder& folder,
                                const std::function<void()>& work);

  // For the child. Time and memory are watched only during work, so that an idle worker never wakes.
  void beginWork(std::chrono::milliseconds timeout) const;
  void endWork() const;
  bool memoryIsHalfUsed() const;

 private:
  [[noreturn]] void becomeChild(const std::function<void()>& work);
  [[noreturn]] void becomeJanitor(int child, const PrivateFolder& folder);

  Pipe signals_;
  /// Carries the time allowed for the work that begins, or 0 when it ends.
  Pipe activity_;
  /// What the driver prints.
  Pipe output_;
  /// Closes when the parent has gone.
  Pipe lifeline_;
};

}  // namespace oclsp
