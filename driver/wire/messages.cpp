#include "driver/wire/messages.hpp"

#include <charconv>
#include <string_view>

#include "base/serialize.hpp"

namespace oclsp::wire {
namespace {

/// Every version greets with a packet that has this message, and whose first three attachments are "0", the
/// revision in decimal, and the version. That is the layout of revision 1, and it must never change.
constexpr std::string_view greetingMark = "null";

}  // namespace

std::string encode(const WorkerMessage& message) {
  const std::string bytes = serialize(message);
  const auto* hello = std::get_if<Hello>(&message);
  if (hello == nullptr) return encodePacket(bytes);
  return encodePacket(greetingMark, {"0", std::to_string(hello->revision), hello->version, bytes});
}

std::optional<WorkerMessage> decode(const Packet& packet) {
  if (packet.message != greetingMark) return deserialize<WorkerMessage>(packet.message);
  const std::vector<std::string>& parts = packet.attachments;
  if (parts.size() < 3) return std::nullopt;
  Hello other{.version = parts[2]};
  if (std::from_chars(parts[1].data(), parts[1].data() + parts[1].size(), other.revision).ec != std::errc())
    return std::nullopt;
  return other.revision == revision ? deserialize<WorkerMessage>(parts.back()) : other;
}

}  // namespace oclsp::wire
