#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/event_loop.hpp"
#include "base/files.hpp"
#include "base/task.hpp"

namespace oclsp {

/// Walks the folder on a thread of its own.
inline Callback<std::vector<std::string>> filesBelow(EventLoop& loop, const std::string& folder) {
  struct Walk {
    std::atomic<bool> cancelled = false;
    std::thread thread;

    ~Walk() {
      cancelled = true;
      if (thread.joinable()) thread.join();
    }
  };
  return Callback<std::vector<std::string>>(
      [&loop, folder](std::function<void(std::vector<std::string>)> done) {
        const auto walk = std::make_shared<Walk>();
        walk->thread = std::thread([&loop, folder, done = std::move(done), &cancelled = walk->cancelled] {
          std::vector<std::string> found;
          walkFiles(folder, true, [&](std::string path) {
            found.push_back(std::move(path));
            return !cancelled;
          });
          loop.post([done, found = std::move(found)]() mutable { done(std::move(found)); });
        });
        return Ticket(walk);
      });
}

}  // namespace oclsp
