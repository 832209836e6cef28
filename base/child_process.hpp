#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/event_loop.hpp"

namespace oclsp {

struct ProcessEnd {
  enum class Kind { Exited, Signalled, NotStarted };
  Kind kind = Kind::Exited;
  /// The exit status, the signal or errno.
  int code = 0;
  /// The end of what the process wrote to standard error.
  std::string lastErrorOutput;

  /// Such as "exited with status 1" or "was killed by SIGSEGV".
  std::string describe() const;
};

/// A program started without a shell, with pipes for its three streams. Nothing blocks the loop. Destroying
/// the object ends the process, and no callback follows; a callback may destroy it. The process is asked with
/// SIGTERM, so that it can tidy up, and is killed if it has not gone a moment later.
class ChildProcess {
 public:
  struct Callbacks {
    std::function<void(std::string_view)> output;
    /// Called once, after the last output, and never from within the constructor.
    std::function<void(const ProcessEnd&)> ended;
  };

  /// A command without a slash is looked for on PATH.
  ChildProcess(EventLoop& loop, const std::vector<std::string>& command, Callbacks callbacks);
  ~ChildProcess();

  void write(std::string bytes);
  /// Closes standard input once everything has been written.
  void closeInput();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace oclsp
