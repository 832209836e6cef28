#include "base/os/child_process.hpp"

#include <array>
#include <deque>
#include <optional>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/windows/object_handle.hpp>
#include <boost/asio/windows/stream_handle.hpp>
#include <boost/asio/write.hpp>

#include "base/os/windows/launch.hpp"

namespace oclsp {
namespace {

using Channel = boost::asio::windows::stream_handle;

constexpr Milliseconds timeToTidyUp{1000};
/// The status of a process that oclsp ends.
constexpr UINT endedByUs = 1;

/// Opens `ours`, and returns the end for the child. Only a pipe with a name can be used without blocking.
Descriptor connectPipe(Channel& ours, bool childReads) {
  constexpr DWORD capacity = 512 * 1024;
  const std::wstring name = LR"(\\.\pipe\oclsp-)" + toWide(randomLetters(24));
  const DWORD direction = childReads ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND;
  Descriptor pipe =
      owned(CreateNamedPipeW(name.c_str(), direction | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, capacity, capacity, 0, nullptr));
  if (!pipe) return {};
  ours.assign(pipe.release());
  const DWORD access =
      childReads ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
  return owned(CreateFileW(name.c_str(), access, 0, nullptr, OPEN_EXISTING, 0, nullptr));
}

void shut(Channel& channel) {
  boost::system::error_code ignored;
  (void)channel.close(ignored);
}

}  // namespace

/// Pending operations keep it alive after its owner has gone, until the process has ended.
struct ChildProcess::RunningProcess : std::enable_shared_from_this<RunningProcess> {
  struct Output {
    Channel channel;
    std::array<char, 65536> chunk{};
  };

  RunningProcess(EventLoop& loop, ProcessCallbacks callbacks)
      : callbacks(std::move(callbacks)),
        input(loop.context()),
        output{Channel(loop.context())},
        errorOutput{Channel(loop.context())},
        exitNotice(loop.context()),
        timer(loop) {}

  /// The process is still there only when the loop is being destroyed. Closing the job ends what is left.
  ~RunningProcess() {
    if (launched.process) WaitForSingleObject(launched.process.get(), timeToTidyUp.count());
  }

  /// Returns why it cannot, or 0.
  int start(const std::vector<std::string>& command) {
    const std::array theirs{connectPipe(input, true), connectPipe(output.channel, false),
                            connectPipe(errorOutput.channel, false)};
    if (!theirs[0] || !theirs[1] || !theirs[2]) return ERROR_TOO_MANY_OPEN_FILES;
    launched = launch({.command = command, .streams = {theirs[0].get(), theirs[1].get(), theirs[2].get()}});
    if (launched.error != 0) return launched.error;
    keepReading(output);
    keepReading(errorOutput);
    exitNotice.assign(copyOfHandle(launched.process.get(), false).release());
    exitNotice.async_wait([self = shared_from_this()](const boost::system::error_code&) { self->exited(); });
    return 0;
  }

  void keepReading(Output& from) {
    from.channel.async_read_some(
        boost::asio::buffer(from.chunk),
        [this, self = shared_from_this(), &from](const boost::system::error_code& error, size_t count) {
          const std::string_view bytes(from.chunk.data(), count);
          if (&from == &errorOutput) {
            appendToTail(errorTail, bytes);
          } else if (count > 0 && !silent && callbacks.output) {
            callbacks.output(bytes);
          }
          if (!error && from.channel.is_open()) return keepReading(from);
          shut(from.channel);
          reportOnceRead();
        });
  }

  void flush() {
    if (unwritten.empty()) return closingInput ? shut(input) : void();
    boost::asio::async_write(
        input, boost::asio::buffer(unwritten.front()),
        [this, self = shared_from_this()](const boost::system::error_code& error, size_t) {
          error ? unwritten.clear() : unwritten.pop_front();
          flush();
        });
  }

  /// The pipes close once all that it started has gone too. A process outside the job may still hold them.
  void exited() {
    end = endOf(launched.process.get());
    TerminateJobObject(launched.job.get(), endedByUs);
    shut(input);
    timer.start(timeToTidyUp, [this] { stopReading(); });
    reportOnceRead();
  }

  void stopReading() {
    shut(output.channel);
    shut(errorOutput.channel);
  }

  void reportOnceRead() {
    if (!end || output.channel.is_open() || errorOutput.channel.is_open()) return;
    end->lastErrorOutput = errorTail;
    report(*end);
  }

  void report(const ProcessEnd& how) {
    if (!std::exchange(silent, true) && callbacks.ended) callbacks.ended(how);
  }

  /// There is no signal to send, so the end of its input is what asks a process to end.
  void abandon() {
    silent = true;
    shut(input);
    stopReading();
    if (launched.process && !end)
      timer.start(timeToTidyUp, [this] { TerminateJobObject(launched.job.get(), endedByUs); });
  }

  ProcessCallbacks callbacks;
  Launched launched;
  Channel input;
  Output output;
  Output errorOutput;
  boost::asio::windows::object_handle exitNotice;
  Timer timer;
  /// The first is being written.
  std::deque<std::string> unwritten;
  std::string errorTail;
  std::optional<ProcessEnd> end;
  bool closingInput = false;
  /// No callback may follow.
  bool silent = false;
};

ChildProcess::ChildProcess(EventLoop& loop, const std::vector<std::string>& command,
                           ProcessCallbacks callbacks)
    : process_(std::make_shared<RunningProcess>(loop, std::move(callbacks))) {
  if (const int error = process_->start(command))
    loop.post([running = process_, error] { running->report({ExitKind::NotStarted, error}); });
}

ChildProcess::~ChildProcess() {
  process_->abandon();
}

void ChildProcess::write(std::string bytes) {
  if (bytes.empty()) return;
  process_->unwritten.push_back(std::move(bytes));
  if (process_->unwritten.size() == 1) process_->flush();
}

void ChildProcess::closeInput() {
  process_->closingInput = true;
  if (process_->unwritten.empty()) process_->flush();
}

}  // namespace oclsp
