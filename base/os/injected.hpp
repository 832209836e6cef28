// The few calls that the recording layer makes from inside a user's program. The layer compiles injected.cpp
// for itself, so this must need nothing else of oclsp, and must keep no state.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/fields.hpp"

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

/// Null if there is no such variable.
const char* environmentVariable(const char* name);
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

}  // namespace oclsp::injected
