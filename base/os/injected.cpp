#include "base/os/injected.hpp"

#include <array>
#include <utility>

namespace oclsp::injected {
namespace {

/// Calls a function of the Python interpreter that this process runs. Its objects are all `void*` here.
template <typename Result = void*, typename... Arguments>
Result python(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(functionOfProcess(function))(arguments...);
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

}  // namespace

std::vector<StackFrame> callStack(bool mayWait) {
  const void* layer = frameAt(reinterpret_cast<void*>(&callStack)).module;
  // It came with CPython 3.9.
  const void* interpreter = frameAt(functionOfProcess("PyFrame_GetBack")).module;
  const std::vector<StackFrame> scripted =
      interpreter != nullptr ? pythonStack(mayWait) : std::vector<StackFrame>();
  std::vector<StackFrame> stack;
  for (const void* address : returnAddresses()) {
    NativeFrame found = frameAt(address);
    if (found.module == nullptr || found.module == layer) continue;
    if (found.module == interpreter && !scripted.empty()) break;
    // A return address may already belong to the next line.
    --found.frame.address;
    stack.push_back(std::move(found.frame));
  }
  stack.insert(stack.end(), scripted.begin(), scripted.end());
  return stack;
}

}  // namespace oclsp::injected
