#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/event_loop.hpp"

namespace oclsp {

enum class ExitKind {
  Exited,
  /// Ended by a fault of its own, such as a bad memory access or a failed assertion.
  Crashed,
  /// Ended from outside, by the user or by a system that is short of memory.
  Killed,
  NotStarted,
};

struct ProcessEnd {
  ExitKind kind = ExitKind::Exited;
  /// The exit status if it exited. Otherwise it is a number of the system's, which `describe` puts into
  /// words.
  int code = 0;
  /// The end of what the process wrote to standard error.
  std::string lastErrorOutput;

  bool exitedWith(int status) const { return kind == ExitKind::Exited && code == status; }
  /// Such as "exited with status 1" or "was killed by SIGSEGV".
  std::string describe() const;
  /// The last line of `lastErrorOutput`, made printable. Helpers say there why they give up.
  std::string lastErrorLine() const;
  /// The `program`'s name, how it ended, and that line in brackets if there is one.
  std::string describeFailureOf(std::string_view program) const;
};

struct ProcessCallbacks {
  std::function<void(std::string_view)> output;
  /// Called once, after the last output, and never from within the constructor.
  std::function<void(const ProcessEnd&)> ended;
};

/// A program started without a shell, with pipes for its three streams. Nothing blocks the loop. Destroying
/// the object ends the process, and no callback follows; a callback may destroy it. The process is first
/// asked to end, so that it can tidy up, and is killed if it has not gone a moment later.
class ChildProcess {
 public:
  /// A command without a slash is looked for on PATH.
  ChildProcess(EventLoop& loop, const std::vector<std::string>& command, ProcessCallbacks callbacks);
  ~ChildProcess();

  void write(std::string bytes);
  /// Closes standard input once everything has been written.
  void closeInput();

 private:
  struct RunningProcess;
  std::shared_ptr<RunningProcess> process_;
};

}  // namespace oclsp
