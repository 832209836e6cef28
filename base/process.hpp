// The operating system's side of running another program.
#pragma once

#include <string>
#include <utility>
#include <vector>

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

struct SpawnedProcess {
  /// Why it could not be started, as errno, or 0.
  int error = 0;
  int id = 0;
  Descriptor input;
  Descriptor output;
  Descriptor errorOutput;
  /// Becomes readable once the process can be waited for without blocking.
  Descriptor exitNotice;
};

/// The process inherits no descriptor but its three streams, and no blocked or ignored signal.
SpawnedProcess spawnProcess(const std::vector<std::string>& command);

/// Such as "SIGSEGV" or "signal 42".
std::string signalName(int signal);

}  // namespace oclsp
