#include "base/os/standard_streams.hpp"

#include <chrono>
#include <csignal>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/limits.hpp"
#include "base/os/posix/posix.hpp"

namespace oclsp {
namespace {

/// A non-blocking copy of a standard stream. That mode is shared with whoever else has the stream, such as a
/// shell, so it is put back afterwards.
class NonBlockingCopy {
 public:
  NonBlockingCopy(EventLoop& loop, int number) : flags_(fcntl(number, F_GETFL)), stream_(loop.context()) {
    const int copy = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0) throwSystemError("cannot use standard input and output");
    stream_.assign(copy);
    fcntl(copy, F_SETFL, flags_ | O_NONBLOCK);
  }
  ~NonBlockingCopy() { fcntl(stream_.native_handle(), F_SETFL, flags_); }

  boost::asio::posix::stream_descriptor* operator->() { return &stream_; }

 private:
  int flags_;
  boost::asio::posix::stream_descriptor stream_;
};

}  // namespace

struct StandardStreams::OpenStreams {
  OpenStreams(EventLoop& loop, StreamCallbacks callbacks)
      : loop(loop),
        callbacks(std::move(callbacks)),
        input(loop, STDIN_FILENO),
        output(loop, STDOUT_FILENO),
        signals(loop.context(), SIGTERM, SIGINT, SIGHUP) {}

  void keepWriting() {
    if (!unwritten.flushTo(output->native_handle())) loop.post(callbacks.closed);
    if (unwritten.size() == 0) return;
    output->async_wait(boost::asio::posix::descriptor_base::wait_write,
                       [this](const boost::system::error_code& error) {
                         if (error) return callbacks.closed();
                         keepWriting();
                         callbacks.written();
                       });
  }

  EventLoop& loop;
  StreamCallbacks callbacks;
  NonBlockingCopy input;
  NonBlockingCopy output;
  boost::asio::signal_set signals;
  std::vector<char> chunk = std::vector<char>(limits::mebibyte / 4);
  WriteQueue unwritten;
};

StandardStreams::StandardStreams(EventLoop& loop, StreamCallbacks callbacks)
    : streams_(std::make_unique<OpenStreams>(loop, std::move(callbacks))) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  streams_->signals.async_wait([this](const boost::system::error_code& error, int /*signal*/) {
    if (!error) streams_->callbacks.interrupted();
  });
}

StandardStreams::~StandardStreams() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  pollfd writable{streams_->output->native_handle(), POLLOUT, 0};
  while (streams_->unwritten.flushTo(writable.fd) && unwrittenBytes() > 0 &&
         std::chrono::steady_clock::now() < deadline)
    poll(&writable, 1, 100);
}

void StandardStreams::read() {
  streams_->input->async_read_some(boost::asio::buffer(streams_->chunk),
                                   [this](const boost::system::error_code& error, size_t count) {
                                     if (error) return streams_->callbacks.closed();
                                     streams_->callbacks.received({streams_->chunk.data(), count});
                                   });
}

void StandardStreams::write(std::string bytes) {
  const bool wasIdle = unwrittenBytes() == 0;
  streams_->unwritten.push(std::move(bytes));
  if (wasIdle) streams_->keepWriting();
}

size_t StandardStreams::unwrittenBytes() const {
  return streams_->unwritten.size();
}

}  // namespace oclsp
