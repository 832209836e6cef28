// Starting a program on Windows.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/os/windows/win32.hpp"

namespace oclsp {

struct Launch {
  std::vector<std::string> command;
  std::array<HANDLE, 3> streams{};
  /// Inheritable handles that it gets under the same numbers. It inherits no others.
  std::vector<HANDLE> further;
  /// Only while no other thread runs.
  std::map<std::string, std::string> variables;
  /// The user has typed the command, so it is found as a shell would: also in the working folder, and also as
  /// a batch file. It gets no job.
  bool forUser = false;
};

struct Launched {
  /// Why it could not be started, or 0.
  int error = 0;
  Descriptor process;
  /// Holds the process and all that it starts. They end when this is closed, also by our own death.
  Descriptor job;
};

Launched launch(const Launch& wanted);

/// How a process has ended.
ProcessEnd endOf(HANDLE process);
/// Such as "an access violation (0xC0000005)".
std::string exceptionName(int code);

}  // namespace oclsp
