// The few calls that the recording layer makes from inside a user's program. The layer compiles injected.cpp
// for itself, so this must need nothing else of oclsp, and must keep no state.
#pragma once

#include <string>
#include <string_view>

namespace oclsp::injected {

/// Null if there is no such variable.
const char* environmentVariable(const char* name);
long processId();
/// Empty if it cannot be told.
std::string workingDirectory();

/// Appends in one step, so that what several processes write is not mixed. It never creates the file.
void appendToFile(const char* path, std::string_view bytes);

}  // namespace oclsp::injected
