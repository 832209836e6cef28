#include "base/os/named_pipe.hpp"

#include <array>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/posix/posix.hpp"

namespace oclsp {

struct NamedPipeReader::Reading {
  /// It is open for writing too, so that it does not end between two writers.
  Descriptor pipe;
  Pipe stop;
  std::thread thread;

  void run(const std::function<void(std::string_view)>& take) const {
    // Signals are for the thread that waits for the writers.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    // One read empties the pipe, so a writer that goes on cannot keep this from ending.
    std::vector<char> bytes(size_t{1} << 20U);
    for (bool isLast = false; !isLast;) {
      std::array<pollfd, 2> ready{{{pipe.get(), POLLIN, 0}, {stop.readEnd.get(), POLLIN, 0}}};
      isLast = poll(ready.data(), ready.size(), -1) > 0 && ready[1].revents != 0;
      const ssize_t size = read(pipe.get(), bytes.data(), bytes.size());
      if (size > 0) take({bytes.data(), static_cast<size_t>(size)});
    }
  }
};

NamedPipeReader::NamedPipeReader(const Path& path, std::function<void(std::string_view)> take)
    : reading_(std::make_unique<Reading>()) {
  if (mkfifo(path.str().c_str(), S_IRUSR | S_IWUSR) == 0)
    reading_->pipe = Descriptor(open(path.str().c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (reading_->pipe.get() < 0 || !reading_->stop.open())
    throwSystemError("cannot make the pipe " + path.str());
  reading_->thread = std::thread([this, take = std::move(take)] { reading_->run(take); });
}

NamedPipeReader::~NamedPipeReader() {
  reading_->stop.writeEnd = Descriptor();
  reading_->thread.join();
}

}  // namespace oclsp
