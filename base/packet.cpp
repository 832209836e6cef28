// A packet is a marker, the number of its parts, the size of each, and the parts, of which the first is the
// message. Numbers take four bytes, the lowest first, since a remote may be another kind of machine.
#include "base/packet.hpp"

#include <cstdint>

#include "base/limits.hpp"

namespace oclsp {
namespace {

constexpr std::string_view marker = "\x01oclsp\x02\n";
constexpr size_t numberBytes = 4;
constexpr size_t maxParts = 1'000'000;
constexpr size_t maxPacketBytes = 8 * limits::programBytes;
constexpr size_t maxBannerBytes = limits::mebibyte;

void appendNumber(std::string& bytes, size_t number) {
  for (size_t i = 0; i < numberBytes; ++i) bytes += static_cast<char>((number >> (8 * i)) & 0xFFU);
}

/// Number 0 is the count of parts, and the sizes follow.
size_t numberAt(std::string_view packet, size_t index) {
  const std::string_view bytes = packet.substr(marker.size() + index * numberBytes, numberBytes);
  size_t number = 0;
  for (size_t i = 0; i < numberBytes; ++i) number |= size_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
  return number;
}

size_t headerBytes(size_t parts) {
  return marker.size() + (parts + 1) * numberBytes;
}

}  // namespace

std::string encodePacket(std::string_view message, const std::vector<std::string_view>& attachments) {
  std::string bytes(marker);
  appendNumber(bytes, attachments.size() + 1);
  appendNumber(bytes, message.size());
  size_t bodyBytes = message.size();
  for (const std::string_view attachment : attachments) {
    appendNumber(bytes, attachment.size());
    bodyBytes += attachment.size();
  }
  bytes.reserve(bytes.size() + bodyBytes);
  bytes += message;
  for (const std::string_view attachment : attachments) bytes += attachment;
  return bytes;
}

void PacketReader::feed(std::string_view bytes) {
  if (broken_) return;
  buffer_ += bytes;
  if (started_) return;
  const size_t first = buffer_.find(marker);
  started_ = first != std::string::npos;
  if (started_) buffer_.erase(0, first);
  broken_ = !started_ && buffer_.size() > maxBannerBytes;
}

std::optional<Packet> PacketReader::next() {
  if (broken_ || !started_) return {};
  broken_ = !marker.starts_with(std::string_view(buffer_).substr(0, marker.size()));
  if (broken_ || buffer_.size() < headerBytes(0)) return {};

  const size_t parts = numberAt(buffer_, 0);
  broken_ = parts == 0 || parts > maxParts;
  if (broken_ || buffer_.size() < headerBytes(parts)) return {};

  uint64_t total = headerBytes(parts);
  for (size_t part = 1; part <= parts; ++part) total += numberAt(buffer_, part);
  broken_ = total > maxPacketBytes;
  if (broken_ || buffer_.size() < total) return {};

  Packet packet;
  size_t offset = headerBytes(parts);
  for (size_t part = 1; part <= parts; ++part) {
    std::string& target = part == 1 ? packet.message : packet.attachments.emplace_back();
    target.assign(buffer_, offset, numberAt(buffer_, part));
    offset += target.size();
  }
  buffer_.erase(0, offset);
  return packet;
}

}  // namespace oclsp
