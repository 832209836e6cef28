#include "base/os/injected.hpp"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <vector>

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>
#ifndef __APPLE__
#include <link.h>
#endif

namespace oclsp::injected {
std::vector<void*> returnAddresses() {
  std::vector<void*> addresses(deepestStack);
  addresses.resize(backtrace(addresses.data(), deepestStack));
  return addresses;
}

NativeFrame frameAt(const void* address) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  Dl_info symbol{};
#ifdef __APPLE__
  if (dladdr(address, &symbol) == 0) return {};
  return {symbol.dli_fbase, {symbol.dli_fname, number - reinterpret_cast<uintptr_t>(symbol.dli_fbase)}};
#else
  void* found = nullptr;
  if (dladdr1(address, &symbol, &found, RTLD_DL_LINKMAP) == 0) return {};
  const auto* module = static_cast<const link_map*>(found);
  std::vector<char> program(PATH_MAX);
  const bool isProgram =
      module->l_name[0] == '\0' && readlink("/proc/self/exe", program.data(), program.size() - 1) > 0;
  return {module, {isProgram ? program.data() : module->l_name, number - module->l_addr}};
#endif
}

void* functionOfProcess(const char* name) {
  void* function = dlsym(RTLD_DEFAULT, name);
  // A failed search must not leave its message for the host's next dlerror.
  if (function == nullptr) dlerror();
  return function;
}

void* functionIn(const char* library, const char* name) {
  // The library stays in memory for as long as the function may be called.
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  void* function = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (function == nullptr) dlerror();
  return function;
}

bool aroundFork(void (*before)(), void (*after)()) {
  return pthread_atfork(before, after, after) == 0;
}

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

long processId() {
  return getpid();
}

std::string workingDirectory() {
  // The host's thread may have a small stack.
  std::vector<char> folder(PATH_MAX);
  return getcwd(folder.data(), folder.size()) != nullptr ? folder.data() : "";
}

void appendToFile(const char* path, std::string_view bytes) {
  const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW);
  if (file < 0) return;
  while (write(file, bytes.data(), bytes.size()) < 0 && errno == EINTR) continue;
  close(file);
}

}  // namespace oclsp::injected
