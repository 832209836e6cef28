#include "lsp/clang/lane_thread.hpp"

#include <system_error>
#include <utility>

#include <pthread.h>

#include "base/limits.hpp"

namespace oclsp::language {

LaneThread::LaneThread() {
  // clang counts on this much, and std::thread cannot ask for a size.
  constexpr size_t stackBytes = 8 * limits::mebibyte;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread{};
  const int error = pthread_create(
      &thread, &attributes, [](void* self) -> void* { static_cast<LaneThread*>(self)->run(); }, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
}

void LaneThread::post(std::function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  arrived_.notify_one();
}

void LaneThread::run() {
  for (;;) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [this] { return !tasks_.empty(); });
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace oclsp::language
