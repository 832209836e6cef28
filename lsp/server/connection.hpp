// Messages to and from the client, over standard input and output.
#pragma once

#include <functional>
#include <string_view>

#include "base/os/standard_streams.hpp"
#include "protocol/framing.hpp"

namespace oclsp {

/// While the client leaves too much unread, its own messages wait too, which bounds the memory that it can
/// cost.
class Connection {
 public:
  enum class Ending { ClientGone, Signal };

  Connection(EventLoop& loop, std::function<void(protocol::Frame)> received,
             std::function<void(Ending)> ended);

  void send(std::string_view body) { streams_.write(protocol::framed(body)); }
  /// Ends the connection when that process ends.
  void watchProcess(int id);
  /// No callback follows. Sending still works.
  void stopListening() { listening_ = false; }

 private:
  void deliver();
  void end(Ending reason);

  std::function<void(protocol::Frame)> received_;
  std::function<void(Ending)> ended_;
  protocol::FrameReader frames_;
  bool listening_ = true;
  bool inputPaused_ = false;
  Timer processCheck_;
  StandardStreams streams_;
};

}  // namespace oclsp
