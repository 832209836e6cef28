#include "lsp/server/connection.hpp"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <deque>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/limits.hpp"

namespace oclsp {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr size_t readBytes = limits::mebibyte / 4;
constexpr size_t unreadOutputBytes = 16 * limits::mebibyte;
constexpr Milliseconds processCheckInterval{1000};
constexpr Milliseconds lastOutputTime{2000};

/// A non-blocking copy of a standard stream. That mode is shared with whoever else has the stream, such as a
/// shell, so it is put back afterwards.
class StandardStream {
 public:
  StandardStream(EventLoop& loop, int number) : flags_(fcntl(number, F_GETFL)), stream_(loop.context()) {
    const int copy = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0)
      throw std::system_error(errno, std::generic_category(), "cannot use standard input and output");
    stream_.assign(copy);
    fcntl(copy, F_SETFL, flags_ | O_NONBLOCK);
  }
  ~StandardStream() { fcntl(stream_.native_handle(), F_SETFL, flags_); }

  asio::posix::stream_descriptor* operator->() { return &stream_; }

 private:
  int flags_;
  asio::posix::stream_descriptor stream_;
};

bool isRunning(int processId) {
  return kill(processId, 0) == 0 || errno != ESRCH;
}

}  // namespace

/// Its handlers may use `this` freely, because the loop is not run again once the connection has gone.
struct Connection::State {
  State(EventLoop& loop, Callbacks callbacks)
      : loop(loop),
        callbacks(std::move(callbacks)),
        input(loop, STDIN_FILENO),
        output(loop, STDOUT_FILENO),
        signals(loop.context(), SIGTERM, SIGINT, SIGHUP),
        processCheck(loop) {}

  EventLoop& loop;
  Callbacks callbacks;
  StandardStream input;
  StandardStream output;
  asio::signal_set signals;
  Timer processCheck;
  bool listening = true;

  std::vector<char> chunk = std::vector<char>(readBytes);
  protocol::FrameReader frames;
  bool inputPaused = false;

  std::deque<std::string> queue;
  /// Of the first in the queue.
  size_t written = 0;
  size_t queuedBytes = 0;

  void end(End reason) {
    if (std::exchange(listening, false)) callbacks.ended(reason);
  }

  void read() {
    input->async_read_some(asio::buffer(chunk), [this](const error_code& error, size_t count) {
      if (error) return end(End::ClientGone);
      frames.feed({chunk.data(), count});
      deliver();
    });
  }

  void deliver() {
    while (listening) {
      inputPaused = queuedBytes > unreadOutputBytes;
      if (inputPaused) return;
      auto frame = frames.next();
      if (!frame) return read();
      callbacks.received(std::move(*frame));
    }
  }

  /// Writes what the stream takes now, and returns whether that was everything.
  bool flush() {
    while (!queue.empty()) {
      const std::string_view rest = std::string_view(queue.front()).substr(written);
      const ssize_t count = write(output->native_handle(), rest.data(), rest.size());
      if (count < 0 && errno == EAGAIN) return false;
      if (count < 0 && errno == EINTR) continue;
      if (count < 0) loop.post([this] { end(End::ClientGone); });
      const size_t done = count < 0 ? rest.size() : static_cast<size_t>(count);
      queuedBytes -= done;
      written = done == rest.size() ? 0 : written + done;
      if (done == rest.size()) queue.pop_front();
    }
    return true;
  }

  void keepWriting() {
    if (flush()) return;
    output->async_wait(asio::posix::descriptor_base::wait_write, [this](const error_code& error) {
      if (error) return end(End::ClientGone);
      keepWriting();
      if (inputPaused) deliver();
    });
  }

  void watchProcess(int id) {
    processCheck.start(processCheckInterval,
                       [this, id] { isRunning(id) ? watchProcess(id) : end(End::ClientGone); });
  }
};

Connection::Connection(EventLoop& loop, Callbacks callbacks)
    : state_(std::make_unique<State>(loop, std::move(callbacks))) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  state_->signals.async_wait([state = state_.get()](const error_code& error, int /*signal*/) {
    if (!error) state->end(End::Signal);
  });
  state_->read();
}

Connection::~Connection() {
  const auto deadline = std::chrono::steady_clock::now() + lastOutputTime;
  pollfd writable{state_->output->native_handle(), POLLOUT, 0};
  while (!state_->flush() && std::chrono::steady_clock::now() < deadline) poll(&writable, 1, 100);
}

void Connection::send(std::string_view body) {
  state_->queuedBytes += state_->queue.emplace_back(protocol::framed(body)).size();
  if (state_->queue.size() == 1) state_->keepWriting();
}

void Connection::watchProcess(int id) {
  // A process that cannot be seen from the start is outside the server's container, and not dead.
  if (id > 0 && isRunning(id)) state_->watchProcess(id);
}

void Connection::stopListening() {
  state_->listening = false;
}

}  // namespace oclsp
