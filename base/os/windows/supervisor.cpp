#include "base/os/supervisor.hpp"

#include <array>
#include <cstring>
#include <sstream>
#include <utility>

#include "base/os/file_writing.hpp"
#include "base/os/process.hpp"
#include "base/os/windows/launch.hpp"
#include "base/os/work_limits.hpp"

// It needs windows.h first.
#include <psapi.h>

namespace oclsp {

/// The child's ends.
struct SupervisorPipes {
  /// Carries the time allowed for the work that begins, or 0 when it ends.
  Descriptor activity;
  /// Wakes the parent, which cannot wait for a pipe and a process at once.
  Descriptor bell;
};

namespace {

/// Tells the child the numbers of those handles, and its folder.
constexpr const char* childVariable = "OCLSP_SUPERVISED";

uint64_t residentBytes(HANDLE process) {
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(process, &counters, sizeof counters);
  return counters.WorkingSetSize;
}

/// Its ends for reading and for writing. It holds what a noisy driver prints between two looks.
std::pair<Descriptor, Descriptor> makePipe() {
  HANDLE readEnd = nullptr;
  HANDLE writeEnd = nullptr;
  CreatePipe(&readEnd, &writeEnd, nullptr, 1U << 20U);
  return {Descriptor(readEnd), Descriptor(writeEnd)};
}

/// What can be read without waiting.
std::string takeWaiting(const Descriptor& pipe) {
  DWORD waiting = 0;
  PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &waiting, nullptr);
  std::string bytes(waiting, '\0');
  if (waiting > 0) bytes.resize(readSome(pipe.get(), bytes).value_or(0));
  return bytes;
}

bool hasHungUp(HANDLE input) {
  return PeekNamedPipe(input, nullptr, 0, nullptr, nullptr, nullptr) == 0 &&
         GetLastError() == ERROR_BROKEN_PIPE;
}

/// The parent's view of the child.
struct Watch {
  HANDLE child;
  HANDLE bell;
  Descriptor activity;
  Descriptor output;
  WorkLimits limits;
  std::string outputTail;

  std::optional<SupervisedEnd> untilTheEnd(HANDLE serverInput) {
    const std::array watched{child, bell};
    while (true) {
      const DWORD woken = WaitForMultipleObjects(2, watched.data(), FALSE,
                                                 limits.working() ? WorkLimits::checkMilliseconds : INFINITE);
      catchUp();
      const bool hasEnded = woken != WAIT_OBJECT_0 + 1 && woken != WAIT_TIMEOUT;
      if (!hasEnded && !limits.checkIsDue()) continue;
      // An idle child is reading, and so sees the hang-up first. Looking would wait for that read.
      if (hasHungUp(serverInput)) return std::nullopt;
      catchUp();
      auto death = hasEnded ? ended() : limits.check(residentBytes(child), false);
      if (!death) continue;
      death->lastOutput = std::move(outputTail);
      return death;
    }
  }

  void catchUp() {
    const std::string notes = takeWaiting(activity);
    for (size_t at = 0; at + sizeof(int64_t) <= notes.size(); at += sizeof(int64_t)) {
      int64_t allowed = 0;
      std::memcpy(&allowed, &notes[at], sizeof allowed);
      limits.note(allowed);
      if (limits.working()) outputTail.clear();
    }
    appendToTail(outputTail, takeWaiting(output));
  }

  std::optional<SupervisedEnd> ended() const {
    const ProcessEnd how = endOf(child);
    return SupervisedEnd{.crashed = limits.working() && how.kind != ExitKind::Killed,
                         .cause = how.describe()};
  }
};

/// The server ends its workers in order when it gets the key itself.
BOOL WINAPI leaveKeyToServer(DWORD /*event*/) {
  return TRUE;
}

}  // namespace

Supervisor::Supervisor(uint64_t memoryBytes)
    : memoryBytes_(memoryBytes), pipes_(std::make_unique<SupervisorPipes>()) {
  disableCoreDumps();
  std::istringstream told(environmentVariable(childVariable).value_or(""));
  uint32_t activity = 0;
  uint32_t bell = 0;
  std::string folder;
  if (!std::getline(told >> activity >> bell >> std::ws, folder)) {
    SetConsoleCtrlHandler(leaveKeyToServer, TRUE);
    return;
  }
  setEnvironmentVariable(childVariable, std::nullopt);
  *pipes_ = {Descriptor(ULongToHandle(activity)), Descriptor(ULongToHandle(bell))};
  folderOfChild_ = Path(folder);
}

Supervisor::~Supervisor() = default;

std::optional<SupervisedEnd> Supervisor::run(const ParentChannel& channel, const Path& folder,
                                             const std::function<void()>& /*work*/) {
  auto [activity, activityWriter] = makePipe();
  auto [output, outputWriter] = makePipe();
  *pipes_ = {copyOfHandle(activityWriter.get(), true),
             copyOfHandle(Descriptor(CreateEventW(nullptr, FALSE, FALSE, nullptr)).get(), true)};
  const std::string told = std::to_string(HandleToULong(pipes_->activity.get())) + " " +
                           std::to_string(HandleToULong(pipes_->bell.get())) + " " + folder.str();
  const Launched child = launch({.command = {runningProgram().str()},
                                 .streams = {channel.input_, channel.output_, outputWriter.get()},
                                 .further = {pipes_->activity.get(), pipes_->bell.get()},
                                 .variables = {{childVariable, told}}});
  std::optional<SupervisedEnd> death;
  if (child.error != 0) {
    death = {.cause = ProcessEnd{ExitKind::NotStarted, child.error}.describe()};
  } else {
    death = Watch{child.process.get(), pipes_->bell.get(), std::move(activity), std::move(output),
                  WorkLimits(memoryBytes_)}
                .untilTheEnd(channel.input_);
    TerminateJobObject(child.job.get(), 1);
    WaitForSingleObject(child.process.get(), INFINITE);
  }
  removeTree(folder);
  return death;
}

void Supervisor::tellParent(int64_t allowedMilliseconds) const {
  writeAll(pipes_->activity.get(),
           {reinterpret_cast<const char*>(&allowedMilliseconds), sizeof allowedMilliseconds});
  SetEvent(pipes_->bell.get());
}

bool Supervisor::memoryIsHalfUsed() const {
  return residentBytes(GetCurrentProcess()) > memoryBytes_ / 2;
}

}  // namespace oclsp
