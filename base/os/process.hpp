// The running process: its environment, memory and threads, and its end.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// What `main` was given, in UTF-8.
std::vector<std::string> programArguments(int count, char** arguments);

/// Unset if there is no such variable.
std::optional<std::string> environmentVariable(const char* name);
std::map<std::string, std::string> environmentVariables();
/// No value removes the variable. Call it only before any thread is started.
void setEnvironmentVariable(const char* name, const std::optional<std::string>& value);

/// Empty if the environment names none.
Path homeFolder();
/// Where this user's programs keep their settings. Empty if the environment names no such folder.
Path userSettingsFolder();
/// The same for what they can make again.
Path userCacheFolder();
/// The folders of PATH, in order. Some may be relative.
std::vector<Path> programSearchPath();
/// The program of that name in an absolute folder of PATH, or else of `furtherFolders`. Empty if there is
/// none.
Path findOnPath(std::string_view name, const std::vector<Path>& furtherFolders = {});

/// Makes writing to a closed pipe an error to handle, where it would end the process.
void ignoreBrokenPipes();
/// Makes a crash end the process with no dump and no dialog.
void disableCoreDumps();
/// Ends the process at once, without running destructors or exit handlers.
[[noreturn]] void exitImmediately(int status);

/// The most memory that the process has had resident at one time.
uint64_t peakMemoryBytes();
/// Gives memory that has been freed back to the system.
void releaseFreedMemory();
/// Keeps freed memory until that is called, so that work which repeats need not fault it in again.
void keepFreedMemory();
/// Makes the thread that frees a small block also merge it with its neighbours. By default glibc leaves that
/// to the next large allocation, which after a big index is freed holds the event loop for a tenth of a
/// second.
void mergeFreedMemoryAtOnce();

/// Starts a thread that is never joined. Throws std::system_error if the system has none to spare.
void startThread(size_t stackBytes, std::function<void()> work);

/// Whether another process, such as the editor, exists.
bool processIsRunning(int id);

}  // namespace oclsp
