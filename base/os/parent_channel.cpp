#include "base/os/parent_channel.hpp"

#include <array>
#include <mutex>
#include <tuple>

#include "base/os/native.hpp"

namespace oclsp {

ParentChannel::ParentChannel() {
  std::tie(input_, output_) = takeOverStandardStreams();
}

std::optional<Packet> ParentChannel::receive() {
  std::array<char, 65536> chunk;
  while (true) {
    if (auto packet = reader_.next()) return packet;
    if (reader_.broken()) return {};
    const size_t count = readSome(input_, chunk).value_or(0);
    if (count == 0) return {};
    reader_.feed({chunk.data(), count});
  }
}

void ParentChannel::send(std::string_view packet) const {
  static std::mutex sending;
  const std::scoped_lock lock(sending);
  writeAll(output_, packet);
}

}  // namespace oclsp
