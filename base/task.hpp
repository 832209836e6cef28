// Coroutines for work of several steps on the event loop. Destroying a task cancels it where it waits.
//
// Pass parameters by value, and give a `co_await` only named variables as arguments: GCC 12 destroys some
// temporaries inside such an expression twice.
#pragma once

#include <coroutine>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/event_loop.hpp"

namespace oclsp {

template <typename Result>
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using CoroutineHandle = std::coroutine_handle<promise_type>;

  /// Makes the result of a task that has thrown, from the exception's message.
  using RecoverResult = std::function<Result(const std::string& message)>;

  struct FinalAwaiter {
    bool await_ready() const noexcept { return false; }
    std::coroutine_handle<> await_suspend(CoroutineHandle handle) const noexcept {
      promise_type& promise = handle.promise();
      if (promise.awaiter) return promise.awaiter;
      EventLoop& loop = *promise.loop;
      try {
        deliver(promise);
      } catch (...) {
        loop.post([error = std::current_exception()] { std::rethrow_exception(error); });
      }
      return std::noop_coroutine();
    }
    void await_resume() const noexcept {}
  };

  struct promise_type {
    std::optional<Result> result;
    std::exception_ptr error;
    std::coroutine_handle<> awaiter;
    /// These three are for a task that was started, and not awaited.
    EventLoop* loop = nullptr;
    std::function<void(Result)> done;
    RecoverResult recover;

    Task get_return_object() { return Task(CoroutineHandle::from_promise(*this)); }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    FinalAwaiter final_suspend() const noexcept { return {}; }
    void return_value(Result value) { result = std::move(value); }
    void unhandled_exception() { error = std::current_exception(); }

    Result take() {
      if (error) std::rethrow_exception(error);
      return std::move(*result);
    }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const noexcept { return false; }
  CoroutineHandle await_suspend(std::coroutine_handle<> awaiter) noexcept {
    handle_.promise().awaiter = awaiter;
    return handle_;
  }
  Result await_resume() { return handle_.promise().take(); }

  /// Runs the task from the loop, and hands its result to `done` unless the ticket is dropped first. If the
  /// task throws, `done` gets what `recover` makes, or without that is destroyed uncalled. Either way the
  /// exception then comes out of `EventLoop::run`, as does one from `done`.
  [[nodiscard]] Ticket start(EventLoop& loop, std::function<void(Result)> done,
                             RecoverResult recover = {}) && {
    handle_.promise().loop = &loop;
    handle_.promise().done = std::move(done);
    handle_.promise().recover = std::move(recover);
    auto task = std::make_shared<Task>(std::move(*this));
    loop.post([weak = std::weak_ptr(task)] {
      if (const auto alive = weak.lock()) alive->handle_.resume();
    });
    return task;
  }

 private:
  explicit Task(CoroutineHandle handle) : handle_(handle) {}

  static void deliver(promise_type& promise) {
    // The callback may destroy the task, so nothing of it may be in use meanwhile.
    const auto done = std::exchange(promise.done, nullptr);
    std::optional<Result> result;
    try {
      result = promise.take();
    } catch (const std::exception& error) {
      if (promise.recover) done(promise.recover(error.what()));
      throw;
    }
    done(std::move(*result));
  }

  CoroutineHandle handle_;
};

/// Calls `begin` with a callback. It may return a ticket to hold.
template <typename Result, typename Begin>
Ticket beginOperation(const Begin& begin, std::function<void(Result)> done) {
  if constexpr (std::is_void_v<decltype(begin(done))>) {
    return begin(std::move(done)), nullptr;
  } else {
    return begin(std::move(done));
  }
}

/// For a command that has nothing else to do: begins an operation, and runs the loop until it calls back.
template <typename Result, typename Begin>
Result waitFor(EventLoop& loop, const Begin& begin) {
  Result result{};
  const Ticket ticket = beginOperation<Result>(begin, [&](Result given) {
    result = std::move(given);
    loop.stop();
  });
  loop.run();
  return result;
}

/// The same for a task.
template <typename Result>
Result waitFor(EventLoop& loop, Task<Result> task) {
  return waitFor<Result>(loop, [&](auto done) { return std::move(task).start(loop, done); });
}

/// Awaits an operation that calls back later.
template <typename Result>
class Callback {
 public:
  template <std::invocable<std::function<void(Result)>> Begin>
  explicit Callback(Begin begin) : begin_(std::bind_front(beginOperation<Result, Begin>, std::move(begin))) {}

  bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> awaiter) {
    ticket_ = begin_([weak = std::weak_ptr(result_), awaiter](Result value) {
      if (const auto slot = weak.lock()) {
        *slot = std::move(value);
        awaiter.resume();
      }
    });
  }
  Result await_resume() { return std::move(**result_); }

 private:
  std::function<Ticket(std::function<void(Result)>)> begin_;
  std::shared_ptr<std::optional<Result>> result_ = std::make_shared<std::optional<Result>>();
  Ticket ticket_;
};

/// Starts a task at once, so that it runs beside other work until it is awaited. If it throws, the result is
/// an empty one.
template <typename Result>
class Running {
 public:
  Running(EventLoop& loop, Task<Result> task) {
    const auto done = [this](Result result) {
      result_ = std::move(result);
      if (awaiter_) awaiter_.resume();
    };
    ticket_ = std::move(task).start(loop, done, [](const std::string&) { return Result(); });
  }
  Running(const Running&) = delete;

  bool await_ready() const noexcept { return result_.has_value(); }
  void await_suspend(std::coroutine_handle<> awaiter) noexcept { awaiter_ = awaiter; }
  Result await_resume() { return std::move(*result_); }

 private:
  std::optional<Result> result_;
  std::coroutine_handle<> awaiter_;
  Ticket ticket_;
};

/// Awaiting it lets the loop do what else is waiting, unless it did so within the last few milliseconds.
class Yield {
 public:
  explicit Yield(EventLoop& loop) : timer_(loop) {}

  bool await_ready() const { return std::chrono::steady_clock::now() < due_; }
  void await_suspend(std::coroutine_handle<> task) {
    timer_.start(Milliseconds(0), [task] {
      due_ = std::chrono::steady_clock::now() + Milliseconds(5);
      task.resume();
    });
  }
  void await_resume() const {}

 private:
  static inline std::chrono::steady_clock::time_point due_;
  Timer timer_;
};

}  // namespace oclsp
