// The one thread that owns all state. It hides Asio, which is slow to compile.
#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace boost::asio {
class io_context;
}

namespace oclsp {

using Milliseconds = std::chrono::milliseconds;

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  /// Runs until `stop`. It may be run again afterwards.
  void run();
  void stop();
  /// Queues `task` behind what is ready now. This and `stop` may be called from any thread.
  void post(std::function<void()> task);

  boost::asio::io_context& context();

 private:
  struct AsioContext;
  std::unique_ptr<AsioContext> state_;
};

/// Its task never runs after `cancel`, another `start` or destruction. The task may destroy the timer.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  ~Timer();

  void start(Milliseconds delay, std::function<void()> task);
  /// For a time limit: it leaves out the time for which this process is suspended, as by Ctrl-Z.
  void startAwake(Milliseconds limit, std::function<void()> task);
  void cancel();
  bool pending() const;

 private:
  struct AsioTimer;
  std::shared_ptr<AsioTimer> state_;
};

/// Held by whoever wants a callback. Dropping the last copy withdraws the interest: the callback is not
/// called, and the work is stopped where that is worthwhile.
using Ticket = std::shared_ptr<void>;

}  // namespace oclsp
