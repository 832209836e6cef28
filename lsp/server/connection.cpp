#include "lsp/server/connection.hpp"

#include <utility>

#include "base/limits.hpp"
#include "base/os/process.hpp"

namespace oclsp {

Connection::Connection(EventLoop& loop, std::function<void(protocol::Frame)> received,
                       std::function<void(Ending)> ended)
    : received_(std::move(received)),
      ended_(std::move(ended)),
      processCheck_(loop),
      streams_(loop, {.received =
                          [this](std::string_view bytes) {
                            frames_.feed(bytes);
                            deliver();
                          },
                      .written = [this] { inputPaused_ ? deliver() : void(); },
                      .closed = [this] { end(Ending::ClientGone); },
                      .interrupted = [this] { end(Ending::Signal); }}) {
  streams_.read();
}

void Connection::watchProcess(int id) {
  processCheck_.start(Milliseconds(1000),
                      [this, id] { processIsRunning(id) ? watchProcess(id) : end(Ending::ClientGone); });
}

void Connection::deliver() {
  constexpr size_t mostUnreadBytes = 16 * limits::mebibyte;
  while (listening_) {
    inputPaused_ = streams_.unwrittenBytes() > mostUnreadBytes;
    if (inputPaused_) return;
    auto frame = frames_.next();
    if (!frame) return streams_.read();
    received_(std::move(*frame));
  }
}

void Connection::end(Ending reason) {
  if (std::exchange(listening_, false)) ended_(reason);
}

}  // namespace oclsp
