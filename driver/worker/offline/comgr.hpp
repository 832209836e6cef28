// AMD's code object manager, the library with which ROCm's OpenCL runtime builds. It is loaded at run time,
// so the part of its C interface that is used is declared here. A failed call throws `CompilerUnusable`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/worker/offline/metadata.hpp"

namespace oclsp::comgr {

enum class DataKind { Source = 1, Include = 2, Log = 5, Bitcode = 6, Relocatable = 7, Executable = 8 };

enum class Action {
  AddPrecompiledHeaders,
  Compile,
  CompileWithDeviceLibraries,
  LinkBitcode,
  GenerateObject,
  GenerateAssembly,
  LinkExecutable,
};

struct Input {
  DataKind kind;
  std::string name;
  std::string_view bytes;
};

struct Job {
  /// Such as "gfx1030".
  std::string target;
  std::vector<std::string> options;
  bool isOpenCl2 = false;
  /// Declare the built-ins with comgr's own precompiled header.
  bool precompiledHeader = false;
};

struct Output {
  bool succeeded = false;
  std::string log;
  /// What the action makes.
  std::string bytes;
};

/// Call it once, before all the others. An empty `library` is looked for. Returns the name that was loaded.
std::string load(const std::string& library);

/// Such as "2.4".
std::string version();
std::vector<std::string> targets();
Output run(Action action, const std::vector<Input>& inputs, const Job& job);
Metadata metadataOfTarget(const std::string& target);
Metadata metadataOfExecutable(std::string_view executable);

}  // namespace oclsp::comgr
