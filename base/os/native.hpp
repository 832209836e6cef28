// What posix/ and windows/ each supply to the files of this folder that all systems share. No other folder
// includes it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/os/path.hpp"
#include "base/os/raw_handle.hpp"

namespace oclsp {

/// Owns a `RawHandle`.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(RawHandle handle) : handle_(handle) {}
  Descriptor(Descriptor&& other) noexcept : handle_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return handle_ != noHandle; }
  RawHandle get() const { return handle_; }
  RawHandle release() { return std::exchange(handle_, noHandle); }

 private:
  RawHandle handle_ = noHandle;
};

/// errno, or its counterpart. The functions below set it when they fail.
int lastError();
/// Such an error as a clause, such as "permission denied".
std::string errorText(int error);
/// Throws std::system_error for the `lastError`.
[[noreturn]] void throwSystemError(const std::string& action);

/// Without `mayWait`, opening a pipe that has no writer does not block.
Descriptor openForReading(const Path& path, bool mayWait);
RawHandle standardInput();
/// Blocks. Gives 0 at the end, and nothing if it fails.
std::optional<size_t> readSome(RawHandle file, std::span<char> buffer);
/// Blocks. Returns false if it cannot.
bool writeAll(RawHandle file, std::string_view bytes);

/// Returns standard input and output under handles that no child inherits. From then on the former is empty,
/// and the latter leads to standard error.
std::pair<RawHandle, RawHandle> takeOverStandardStreams();

/// The same for every path that leads to one folder. Empty if there is none.
std::string identityOfFolder(const Path& folder);
/// Whether a name matches a pattern with `*`, `?` and `[a-z]`.
bool matchesWildcards(std::string_view pattern, std::string_view name);
Path runningProgram();

/// Adds to the last few kibibytes that a process has printed, which are kept to explain its end.
inline void appendToTail(std::string& tail, std::string_view output) {
  constexpr size_t tailBytes = 8192;
  tail += output;
  if (tail.size() > tailBytes) tail.erase(0, tail.size() - tailBytes);
}

}  // namespace oclsp
