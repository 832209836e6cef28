#include "base/event_loop.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

namespace oclsp {

struct EventLoop::AsioContext {
  boost::asio::io_context context{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keepRunning{
      context.get_executor()};
};

EventLoop::EventLoop() : state_(std::make_unique<AsioContext>()) {}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
  state_->context.run();
  // Restarting afterwards, not before, honours a `stop` that came ahead of `run`.
  state_->context.restart();
}

void EventLoop::stop() {
  state_->context.stop();
}

void EventLoop::post(std::function<void()> task) {
  boost::asio::post(state_->context, std::move(task));
}

boost::asio::io_context& EventLoop::context() {
  return state_->context;
}

struct Timer::AsioTimer {
  explicit AsioTimer(boost::asio::io_context& context) : timer(context) {}

  boost::asio::steady_timer timer;
  std::function<void()> task;
  /// Asio cannot cancel a wait that has already expired, so each wait checks that it is still the latest.
  uint64_t generation = 0;
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<AsioTimer>(loop.context())) {}

Timer::~Timer() = default;

void Timer::start(Milliseconds delay, std::function<void()> task) {
  constexpr Milliseconds longest = std::chrono::hours(24 * 365);
  state_->task = std::move(task);
  state_->timer.expires_after(delay < longest ? delay : longest);
  state_->timer.async_wait(
      [weak = std::weak_ptr(state_), generation = ++state_->generation](const boost::system::error_code&) {
        const auto state = weak.lock();
        if (state && state->generation == generation) std::exchange(state->task, nullptr)();
      });
}

void Timer::startAwake(Milliseconds limit, std::function<void()> task) {
  // A step counts for its own length however late it ends, so a suspension of any length costs one step.
  const Milliseconds step = std::min(limit, Milliseconds(100));
  start(step, [this, rest = limit - step, task = std::move(task)] {
    rest.count() > 0 ? startAwake(rest, task) : task();
  });
}

void Timer::cancel() {
  ++state_->generation;
  state_->timer.cancel();
  state_->task = nullptr;
}

bool Timer::pending() const {
  return static_cast<bool>(state_->task);
}

}  // namespace oclsp
