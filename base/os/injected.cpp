#include "base/os/injected.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

namespace oclsp::injected {
namespace {

constexpr size_t deepestStack = 64;

/// Calls a function of the Python interpreter that this process runs. Its objects are all `void*` here.
template <typename Result = void*, typename... Arguments>
Result python(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

/// The interpreter's code, or null unless this process has CPython 3.9 or later.
void* pythonCode() {
  void* function = dlsym(RTLD_DEFAULT, "PyFrame_GetBack");
  // A failed search must not leave its message for the host's next dlerror.
  if (function == nullptr) dlerror();
  return function;
}

std::vector<StackFrame> pythonStack(bool mayWait) {
  if (python<int>("Py_IsInitialized") == 0 || python("PyGILState_GetThisThreadState") == nullptr) return {};
  if (!mayWait && python<int>("PyGILState_Check") == 0) return {};
  const int lock = python<int>("PyGILState_Ensure");
  std::array<void*, 3> raised{};
  python<void>("PyErr_Fetch", raised.data(), &raised[1], &raised[2]);
  std::vector<StackFrame> stack;
  void* frame = python("PyEval_GetFrame");
  python<void>("Py_IncRef", frame);
  while (frame != nullptr && stack.size() < deepestStack) {
    void* code = python("PyFrame_GetCode", frame);
    void* name = python("PyObject_GetAttrString", code, "co_filename");
    const char* file = name != nullptr ? python<const char*>("PyUnicode_AsUTF8", name) : nullptr;
    const int line = python<int>("PyFrame_GetLineNumber", frame);
    if (file != nullptr && line > 0) stack.push_back({file, 0, static_cast<uint32_t>(line)});
    void* caller = python("PyFrame_GetBack", frame);
    for (void* object : {name, code, std::exchange(frame, caller)}) python<void>("Py_DecRef", object);
  }
  python<void>("Py_DecRef", frame);
  python<void>("PyErr_Restore", raised[0], raised[1], raised[2]);
  python<void>("PyGILState_Release", lock);
  return stack;
}

/// Null for an address that is in no file.
const link_map* moduleOf(const void* address) {
  Dl_info symbol{};
  void* module = nullptr;
  return dladdr1(address, &symbol, &module, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(module) : nullptr;
}

std::string runningProgramPath() {
  std::vector<char> path(PATH_MAX);
  return readlink("/proc/self/exe", path.data(), path.size() - 1) > 0 ? path.data() : "";
}

}  // namespace

std::vector<StackFrame> callStack(bool mayWait) {
  std::vector<void*> addresses(deepestStack);
  addresses.resize(backtrace(addresses.data(), deepestStack));
  const link_map* layer = moduleOf(reinterpret_cast<void*>(&callStack));
  const link_map* interpreter = moduleOf(pythonCode());
  const std::vector<StackFrame> scripted =
      interpreter != nullptr ? pythonStack(mayWait) : std::vector<StackFrame>();
  std::vector<StackFrame> stack;
  for (void* address : addresses) {
    const link_map* module = moduleOf(address);
    if (module == nullptr || module == layer) continue;
    if (module == interpreter && !scripted.empty()) break;
    // A return address may already belong to the next line.
    stack.push_back({module->l_name[0] != '\0' ? module->l_name : runningProgramPath(),
                     reinterpret_cast<uintptr_t>(address) - module->l_addr - 1});
  }
  stack.insert(stack.end(), scripted.begin(), scripted.end());
  return stack;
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

const char* environmentVariable(const char* name) {
  return std::getenv(name);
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
