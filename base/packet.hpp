// What the server and its helper processes send each other.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// Sources and logs travel as attachments: they are large and need not be UTF-8.
struct Packet {
  std::string json;
  std::vector<std::string> attachments;
};

std::string encodePacket(std::string_view json, const std::vector<std::string_view>& attachments = {});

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

/// A helper's own end. It takes over standard input and output, and points the latter at standard error, so
/// that nothing a library prints can reach the server as a packet. Calls block; `send` is thread-safe.
class ParentChannel {
 public:
  ParentChannel();

  /// Empty once the server has gone.
  std::optional<Packet> receive();
  void send(std::string_view json, const std::vector<std::string_view>& attachments = {}) const;
  /// Sends the result of `encodePacket`.
  void sendEncoded(std::string_view bytes) const;

  /// For watching, without reading, whether the server has gone.
  int inputDescriptor() const { return input_; }

 private:
  int input_ = -1;
  int output_ = -1;
  PacketReader reader_;
};

}  // namespace oclsp
