// The operating system's side of the server: standard input and output, signals and the client's process.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/event_loop.hpp"
#include "protocol/framing.hpp"

namespace oclsp {

/// The streams may be pipes, sockets, terminals or files, and never block the loop. While the client leaves
/// too much unread, its messages wait too, which bounds the memory that it can cost.
class Connection {
 public:
  enum class End { ClientGone, Signal };

  struct Callbacks {
    std::function<void(protocol::Frame)> received;
    std::function<void(End)> ended;
  };

  /// Takes over standard output, and points the original at standard error, so that nothing printed by
  /// accident reaches the client.
  Connection(EventLoop& loop, Callbacks callbacks);
  /// Gives the client a moment to read what is left.
  ~Connection();

  void send(std::string_view body);
  /// Ends the connection when this process does.
  void watchProcess(int id);
  /// No callback follows. Sending still works.
  void stopListening();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace oclsp
