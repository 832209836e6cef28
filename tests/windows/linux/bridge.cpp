// Lets Windows code under Wine call this machine's OpenCL loader. It cannot pass callbacks.
#include <cstdint>

#include <dlfcn.h>

/// Every argument of the calls that are used is an integer or a pointer, and none has more than nine.
extern "C" __attribute__((ms_abi)) uintptr_t callLinux(const char* name, const uintptr_t* words) {
  using Word = uintptr_t;
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  const auto function =
      reinterpret_cast<Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word)>(dlsym(loader, name));
  return function(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8]);
}
