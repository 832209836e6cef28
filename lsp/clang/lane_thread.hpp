#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace oclsp::language {

/// Runs tasks one after another, on a stack as large as libclang needs. It never ends, and so must never be
/// destroyed.
class LaneThread {
 public:
  /// Throws std::system_error if the system has no thread to spare.
  LaneThread();

  void post(std::function<void()> task);

 private:
  [[noreturn]] void run();

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> tasks_;
};

}  // namespace oclsp::language
