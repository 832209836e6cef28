// What the files of this folder share on POSIX systems. No other folder includes it.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/os/child_process.hpp"

namespace oclsp {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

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

/// Blocks. Returns false and sets errno if it cannot.
bool writeAll(int descriptor, std::string_view bytes);

/// Adds to the last few kibibytes that a process has printed, which are kept to explain its end.
void appendToTail(std::string& tail, std::string_view output);

/// For the exec calls. It points into `command`.
std::vector<char*> argumentVector(const std::vector<std::string>& command);

ProcessEnd endedBySignal(int signal);
/// Such as "SIGSEGV" or "signal 42".
std::string signalName(int signal);

/// An errno as a clause, such as "permission denied".
std::string errorText(int error);
/// Throws std::system_error for the current errno.
[[noreturn]] void throwSystemError(const std::string& action);

}  // namespace oclsp
