#pragma once

#include <optional>
#include <string_view>

#include "base/os/raw_handle.hpp"
#include "base/packet.hpp"

namespace oclsp {

/// A helper process's end of its pipes to the server. It takes over standard input and output, and points the
/// latter at standard error, so that nothing a library prints can reach the server as a packet. Calls block.
class ParentChannel {
 public:
  ParentChannel();

  /// Empty once the server has gone.
  std::optional<Packet> receive();
  /// Sends the result of `encodePacket`. Several threads may call it.
  void send(std::string_view packet) const;

 private:
  friend class Supervisor;

  RawHandle input_ = noHandle;
  RawHandle output_ = noHandle;
  PacketReader reader_;
};

}  // namespace oclsp
