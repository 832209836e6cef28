#include "base/os/parent_channel.hpp"

#include <array>
#include <cerrno>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

#include "base/os/posix.hpp"

namespace oclsp {

ParentChannel::ParentChannel()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)), output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

std::optional<Packet> ParentChannel::receive() {
  std::array<char, 65536> chunk;
  while (true) {
    if (auto packet = reader_.next()) return packet;
    if (reader_.broken()) return {};
    const ssize_t count = read(input_, chunk.data(), chunk.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return {};
    if (count > 0) reader_.feed({chunk.data(), static_cast<size_t>(count)});
  }
}

void ParentChannel::send(std::string_view packet) const {
  static std::mutex sending;
  const std::scoped_lock lock(sending);
  writeAll(output_, packet);
}

}  // namespace oclsp
