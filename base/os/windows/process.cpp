#include "base/os/process.hpp"

#include <cstdlib>
#include <cwchar>
#include <memory>
#include <tuple>
#include <utility>

#include "base/os/windows/win32.hpp"

// These need windows.h first.
#include <psapi.h>
#include <shellapi.h>

namespace oclsp {

// The arguments of `main` are in the user's code page, which lacks most letters.
std::vector<std::string> programArguments(int count, char** /*arguments*/) {
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> words(CommandLineToArgvW(GetCommandLineW(), &count),
                                                              &LocalFree);
  std::vector<std::string> converted;
  for (int index = 0; words && index < count; ++index) converted.push_back(toUtf8(words.get()[index]));
  return converted;
}

std::optional<std::string> environmentVariable(const char* name) {
  return valueOfVariable(name);
}

std::map<std::string, std::string> environmentVariables() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           &FreeEnvironmentStringsW);
  std::map<std::string, std::string> variables;
  for (const wchar_t* entry = block.get(); entry != nullptr && *entry != 0; entry += std::wcslen(entry) + 1) {
    // The names of some hidden variables begin with the sign.
    const std::string text = toUtf8(entry);
    if (const size_t equals = text.find('=', 1); equals != std::string::npos)
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

void setEnvironmentVariable(const char* name, const std::optional<std::string>& value) {
  // The C library has a copy of the environment. This sets both.
  _wputenv_s(toWide(name).c_str(), toWide(value.value_or("")).c_str());
}

Path runningProgram() {
  return Path(fileOfModule(nullptr)).canonical();
}

// Writing to a closed pipe is always an error here.
void ignoreBrokenPipes() {}

void disableCoreDumps() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  // A debugger that is set to start on a crash would keep the process until its time is up.
  static const LPTOP_LEVEL_EXCEPTION_FILTER ofRuntime =
      SetUnhandledExceptionFilter([](EXCEPTION_POINTERS* exception) -> LONG {
        const auto code = static_cast<int>(exception->ExceptionRecord->ExceptionCode);
        // GCC's own exceptions are positive, and its runtime prints what they say.
        if (code < 0 || ofRuntime == nullptr) exitImmediately(code);
        return ofRuntime(exception);
      });
}

void exitImmediately(int status) {
  // `_Exit` would still call each library, and a driver can hang there.
  TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
  std::_Exit(status);
}

uint64_t peakMemoryBytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize;
}

// The heap of Windows needs none of these.
void releaseFreedMemory() {}
void keepFreedMemory() {}
void mergeFreedMemoryAtOnce() {}

void startThread(size_t stackBytes, std::function<void()> work) {
  using Work = std::function<void()>;
  const auto run = [](void* given) -> DWORD {
    (*std::unique_ptr<Work>(static_cast<Work*>(given)))();
    return 0;
  };
  auto given = std::make_unique<Work>(std::move(work));
  if (!Descriptor(
          CreateThread(nullptr, stackBytes, run, given.get(), STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr)))
    throwSystemError("cannot start a thread");
  std::ignore = given.release();
}

bool processIsRunning(int id) {
  const Descriptor process(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(id)));
  return process ? WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT
                 : GetLastError() == ERROR_ACCESS_DENIED;
}

}  // namespace oclsp
