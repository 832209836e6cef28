#include "base/os/posix/posix.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#endif

#include "base/strings.hpp"

namespace oclsp {

Descriptor::~Descriptor() {
  if (handle_ >= 0) close(handle_);
}

bool Pipe::open() {
  std::array<int, 2> ends{};
#ifdef __APPLE__
  if (pipe(ends.data()) != 0) return false;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
#else
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
#endif
  readEnd = Descriptor(ends[0]);
  writeEnd = Descriptor(ends[1]);
  return true;
}

void WriteQueue::push(std::string bytes) {
  size_ += pieces_.emplace_back(std::move(bytes)).size();
}

bool WriteQueue::flushTo(int descriptor) {
  while (!pieces_.empty()) {
    const std::string_view rest = std::string_view(pieces_.front()).substr(writtenOfFirst_);
    const ssize_t count = write(descriptor, rest.data(), rest.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0 && errno == EAGAIN) return true;
    if (count < 0) {
      *this = {};
      return false;
    }
    size_ -= static_cast<size_t>(count);
    writtenOfFirst_ += static_cast<size_t>(count);
    if (writtenOfFirst_ < pieces_.front().size()) continue;
    pieces_.pop_front();
    writtenOfFirst_ = 0;
  }
  return true;
}

RawHandle standardInput() {
  return STDIN_FILENO;
}

std::pair<RawHandle, RawHandle> takeOverStandardStreams() {
  const std::pair copies(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  return copies;
}

std::optional<size_t> readSome(RawHandle file, std::span<char> buffer) {
  while (true) {
    const ssize_t count = read(file, buffer.data(), buffer.size());
    if (count >= 0) return count;
    if (errno != EINTR) return std::nullopt;
  }
}

bool writeAll(RawHandle file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

std::vector<char*> argumentVector(const std::vector<std::string>& command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  return arguments;
}

ProcessEnd endedBySignal(int signal) {
  const bool fromOutside = signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
  return {fromOutside ? ExitKind::Killed : ExitKind::Crashed, signal};
}

std::string signalName(int signal) {
  static constexpr std::array<std::pair<int, std::string_view>, 15> names{{{SIGHUP, "SIGHUP"},
                                                                           {SIGINT, "SIGINT"},
                                                                           {SIGQUIT, "SIGQUIT"},
                                                                           {SIGILL, "SIGILL"},
                                                                           {SIGTRAP, "SIGTRAP"},
                                                                           {SIGABRT, "SIGABRT"},
                                                                           {SIGBUS, "SIGBUS"},
                                                                           {SIGFPE, "SIGFPE"},
                                                                           {SIGKILL, "SIGKILL"},
                                                                           {SIGSEGV, "SIGSEGV"},
                                                                           {SIGPIPE, "SIGPIPE"},
                                                                           {SIGALRM, "SIGALRM"},
                                                                           {SIGTERM, "SIGTERM"},
                                                                           {SIGXCPU, "SIGXCPU"},
                                                                           {SIGSYS, "SIGSYS"}}};
  for (const auto& [number, name] : names) {
    if (number == signal) return std::string(name);
  }
  return "signal " + std::to_string(signal);
}

int lastError() {
  return errno;
}

std::string errorText(int error) {
  return lowercase(std::strerror(error));
}

void throwSystemError(const std::string& action) {
  throw std::system_error(errno, std::generic_category(), action);
}

char** currentEnvironment() {
#ifdef __APPLE__
  return *_NSGetEnviron();
#else
  return environ;
#endif
}

}  // namespace oclsp
