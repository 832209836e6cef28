// What the files for POSIX systems share. Nothing outside base/os includes it.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/os/native.hpp"

namespace oclsp {

/// Neither end is inherited by a program started later.
struct Pipe {
  Descriptor readEnd;
  Descriptor writeEnd;

  /// Returns false and sets errno if it cannot.
  bool open();
};

/// Bytes that wait for a non-blocking descriptor to take them.
class WriteQueue {
 public:
  void push(std::string bytes);
  /// Writes what the descriptor takes now. Returns false, and drops the rest, if it will never take more.
  bool flushTo(int descriptor);
  size_t size() const { return size_; }

 private:
  std::deque<std::string> pieces_;
  size_t writtenOfFirst_ = 0;
  size_t size_ = 0;
};

/// For the exec calls. It points into `command`.
std::vector<char*> argumentVector(const std::vector<std::string>& command);

ProcessEnd endedBySignal(int signal);
/// Such as "SIGSEGV" or "signal 42".
std::string signalName(int signal);

/// `environ`, which macOS does not declare.
char** currentEnvironment();

}  // namespace oclsp
