#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/event_loop.hpp"

namespace oclsp {

struct StreamCallbacks {
  /// The answer to one `read`.
  std::function<void(std::string_view)> received;
  /// The other side has taken some of the output that was waiting.
  std::function<void()> written;
  /// The input has ended, or the output cannot be written. It may be called more than once.
  std::function<void()> closed;
  /// The system asks this process to end, as on Ctrl-C.
  std::function<void()> interrupted;
};

/// Standard input and output for a server. They may be pipes, sockets, terminals or files, and never block
/// the loop. Callbacks come only from the loop, which must not be run again once this object has gone.
class StandardStreams {
 public:
  /// Takes over standard output, and points the original at standard error, so that nothing printed by
  /// accident reaches the other side. Throws std::system_error if a stream is closed.
  StandardStreams(EventLoop& loop, StreamCallbacks callbacks);
  /// Gives the other side a moment to read what is left.
  ~StandardStreams();

  /// Asks for the next piece of input. Ask again only after it has been received.
  void read();
  void write(std::string bytes);
  /// How much of the output is waiting for the other side to take it.
  size_t unwrittenBytes() const;

 private:
  struct OpenStreams;
  std::unique_ptr<OpenStreams> streams_;
};

}  // namespace oclsp
