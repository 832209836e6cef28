// The pipes that editors give a server can only be read and written by waiting, so each has a thread.
#include "base/os/standard_streams.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/os/windows/win32.hpp"

namespace oclsp {
namespace {

/// What the loop shares with the threads. They cannot be stopped while they wait, so it is never destroyed.
struct StreamThreads {
  std::mutex mutex;
  std::condition_variable changed;
  /// Null once nobody listens.
  EventLoop* loop = nullptr;
  StreamCallbacks callbacks;
  bool wantsInput = false;
  std::deque<std::string> unwritten;
  size_t unwrittenBytes = 0;

  void post(std::function<void()> task) {
    const std::scoped_lock lock(mutex);
    if (loop != nullptr) loop->post(std::move(task));
  }

  void keepReading(HANDLE input) {
    std::vector<char> chunk(limits::mebibyte / 4);
    while (true) {
      {
        std::unique_lock lock(mutex);
        changed.wait(lock, [this] { return std::exchange(wantsInput, false); });
      }
      const size_t count = readSome(input, chunk).value_or(0);
      if (count == 0) return post(callbacks.closed);
      post([this, bytes = std::string(chunk.data(), count)] { callbacks.received(bytes); });
    }
  }

  [[noreturn]] void keepWriting(HANDLE output) {
    while (true) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [this] { return !unwritten.empty(); });
      const std::string bytes = std::move(unwritten.front());
      unwritten.pop_front();
      lock.unlock();
      const bool written = writeAll(output, bytes);
      lock.lock();
      unwrittenBytes -= bytes.size();
      changed.notify_all();
      lock.unlock();
      post(written ? callbacks.written : callbacks.closed);
    }
  }
};

StreamThreads& streamThreads() {
  static auto* const threads = new StreamThreads;
  return *threads;
}

BOOL WINAPI noteInterruption(DWORD /*event*/) {
  streamThreads().post(streamThreads().callbacks.interrupted);
  return TRUE;
}

}  // namespace

struct StandardStreams::OpenStreams {
  StreamThreads& threads = streamThreads();
};

StandardStreams::StandardStreams(EventLoop& loop, StreamCallbacks callbacks)
    : streams_(std::make_unique<OpenStreams>()) {
  const auto [input, output] = takeOverStandardStreams();
  if (input == noHandle || output == noHandle) {
    SetLastError(ERROR_INVALID_HANDLE);
    throwSystemError("cannot use standard input and output");
  }
  StreamThreads& threads = streams_->threads;
  threads.loop = &loop;
  threads.callbacks = std::move(callbacks);
  std::thread(&StreamThreads::keepReading, &threads, input).detach();
  std::thread(&StreamThreads::keepWriting, &threads, output).detach();
  SetConsoleCtrlHandler(noteInterruption, TRUE);
}

StandardStreams::~StandardStreams() {
  StreamThreads& threads = streams_->threads;
  std::unique_lock lock(threads.mutex);
  threads.loop = nullptr;
  threads.changed.wait_for(lock, std::chrono::seconds(2), [&threads] { return threads.unwrittenBytes == 0; });
}

void StandardStreams::read() {
  const std::scoped_lock lock(streams_->threads.mutex);
  streams_->threads.wantsInput = true;
  streams_->threads.changed.notify_all();
}

void StandardStreams::write(std::string bytes) {
  StreamThreads& threads = streams_->threads;
  const std::scoped_lock lock(threads.mutex);
  threads.unwrittenBytes += threads.unwritten.emplace_back(std::move(bytes)).size();
  threads.changed.notify_all();
}

size_t StandardStreams::unwrittenBytes() const {
  const std::scoped_lock lock(streams_->threads.mutex);
  return streams_->threads.unwrittenBytes;
}

}  // namespace oclsp
