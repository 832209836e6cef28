// What the server and its helper processes send each other.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

struct Packet {
  /// Made by `serialize`.
  std::string message;
  /// Bytes that the receiver can pass on without reading them.
  std::vector<std::string> attachments;
};

std::string encodePacket(std::string_view message, const std::vector<std::string_view>& attachments = {});

/// Cuts a stream into packets. Bytes before the first packet, such as a login banner, are skipped.
class PacketReader {
 public:
  void feed(std::string_view bytes);
  std::optional<Packet> next();
  /// The stream is not made of packets, or one is over the size limit. No more will come.
  bool broken() const { return broken_; }

 private:
  std::string buffer_;
  bool started_ = false;
  bool broken_ = false;
};

}  // namespace oclsp
