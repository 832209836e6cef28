#include "base/os/injected.hpp"

#include <cstddef>

#include "base/os/windows/wide_text.hpp"

// It needs windows.h first.
#include <psapi.h>

namespace oclsp::injected {
namespace {

/// Keeps the host's last error, which it may ask for after a call of OpenCL.
struct LastErrorKeeper {
  DWORD error = GetLastError();
  ~LastErrorKeeper() { SetLastError(error); }
};

HANDLE openShared(const std::string& path, DWORD access) {
  return CreateFileW(toWide(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                     nullptr, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
}

/// The address that debug information counts from. The header in memory has the one that it was moved to.
uint64_t linkedAddressOf(HMODULE module, const std::string& path) {
  const LONG headers = reinterpret_cast<const IMAGE_DOS_HEADER*>(module)->e_lfanew;
  OVERLAPPED place{};
  place.Offset = headers + offsetof(IMAGE_NT_HEADERS, OptionalHeader.ImageBase);
  uint64_t address = 0;
  DWORD count = 0;
  HANDLE file = openShared(path, GENERIC_READ);
  if (file == INVALID_HANDLE_VALUE) return 0;
  ReadFile(file, &address, sizeof address, &count, &place);
  CloseHandle(file);
  return address;
}

}  // namespace

std::vector<void*> returnAddresses() {
  std::vector<void*> addresses(deepestStack);
  addresses.resize(CaptureStackBackTrace(0, deepestStack, addresses.data(), nullptr));
  return addresses;
}

NativeFrame frameAt(const void* address) {
  const LastErrorKeeper keeper;
  HMODULE module = address != nullptr ? moduleAt(address) : nullptr;
  if (module == nullptr) return {};
  const std::string path = fileOfModule(module);
  const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(module);
  return {module, {path, linkedAddressOf(module, path) + offset}};
}

void* functionOfProcess(const char* name) {
  const LastErrorKeeper keeper;
  std::vector<HMODULE> modules(1024);
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), static_cast<DWORD>(modules.size() * sizeof(void*)),
                     &bytes);
  for (HMODULE module : modules) {
    if (module == nullptr) break;
    if (const FARPROC function = GetProcAddress(module, name)) return reinterpret_cast<void*>(function);
  }
  return nullptr;
}

void* functionIn(const char* library, const char* name) {
  const LastErrorKeeper keeper;
  HMODULE module = GetModuleHandleW(toWide(library).c_str());
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

// There is no fork, so there is nothing to guard.
bool aroundFork(void (* /*before*/)(), void (* /*after*/)()) {
  return true;
}

std::optional<std::string> environmentVariable(const char* name) {
  const LastErrorKeeper keeper;
  return valueOfVariable(name);
}

long processId() {
  return static_cast<long>(GetCurrentProcessId());
}

std::string workingDirectory() {
  return currentFolder();
}

void appendToFile(const char* path, std::string_view bytes) {
  const LastErrorKeeper keeper;
  HANDLE file = openShared(path, FILE_APPEND_DATA);
  if (file == INVALID_HANDLE_VALUE) return;
  DWORD count = 0;
  WriteFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr);
  CloseHandle(file);
}

}  // namespace oclsp::injected
