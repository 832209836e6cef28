#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "base/event_loop.hpp"

namespace oclsp {

/// Runs `work` on a thread of its own, and then `done` on the loop. Dropping the ticket sets the flag that
/// `work` is given, and waits for it to return.
template <typename Result>
[[nodiscard]] Ticket inBackground(EventLoop& loop, std::function<Result(const std::atomic<bool>&)> work,
                                  std::function<void(Result)> done) {
  struct BackgroundJob {
    std::atomic<bool> cancelled = false;
    Result result;
    std::thread thread;

    ~BackgroundJob() {
      cancelled = true;
      if (thread.joinable()) thread.join();
    }
  };
  const auto job = std::make_shared<BackgroundJob>();
  // The thread must not own the job, whose destructor joins it.
  job->thread = std::thread([&loop, work, done, running = job.get(), weak = std::weak_ptr(job)] {
    running->result = work(running->cancelled);
    loop.post([done, weak] {
      if (const auto finished = weak.lock()) done(std::move(finished->result));
    });
  });
  return job;
}

}  // namespace oclsp
