// The few calls that the recording layer makes from inside a user's program. The layer compiles the files
// named injected.cpp for itself, so they must need nothing else of oclsp, and must keep no state.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/fields.hpp"

/// Makes a function one that the loader can find in the layer. On Windows, exports.def does that.
#ifdef _WIN32
#define OCLSP_EXPORT extern "C"
#else
#define OCLSP_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace oclsp {

struct StackFrame {
  /// A program or a library. With a `line`, it is a Python file.
  std::string file;
  /// Within the call instruction, as the file's debug information counts addresses.
  uint64_t address = 0;
  uint32_t line = 0;
  OCLSP_SERIALIZED(file, address, line)
};

}  // namespace oclsp

namespace oclsp::injected {

std::optional<std::string> environmentVariable(const char* name);
long processId();
/// Empty if it cannot be told.
std::string workingDirectory();

/// Appends in one step, so that what several processes write is not mixed. It never creates the file.
void appendToFile(const char* path, std::string_view bytes);

/// The callers outside the layer, innermost first, and then those in Python if this thread runs it. Reading
/// those takes the interpreter's lock. Without `mayWait`, they are left out unless the thread holds it.
std::vector<StackFrame> callStack(bool mayWait);

/// A function of a library that is loaded already, or null.
void* functionIn(const char* library, const char* name);

/// Has `before` called ahead of each fork, and `after` in both processes behind it. Returns whether it could.
bool aroundFork(void (*before)(), void (*after)());

// What each system supplies to `callStack`.

inline constexpr size_t deepestStack = 64;

struct NativeFrame {
  /// Tells the programs and libraries of this process apart. Null for an address that is in none.
  const void* module = nullptr;
  StackFrame frame;
};

std::vector<void*> returnAddresses();
NativeFrame frameAt(const void* address);
/// A function that the program or any of its libraries exports, or null.
void* functionOfProcess(const char* name);

}  // namespace oclsp::injected
