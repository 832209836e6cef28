#pragma once

#include <chrono>

#include <fmt/core.h>

#include "base/os/console.hpp"

namespace oclsp {

/// Says nothing in a short run. A terminal gets one line that is rewritten, and a log gets one now and then.
class Progress {
 public:
  /// `lead` goes before "3 of 10".
  explicit Progress(const char* lead) : lead_(lead) {}

  void operator()(size_t done, size_t total) {
    using namespace std::chrono_literals;
    const bool terminal = takesEscapes(Stream::Error);
    const auto now = std::chrono::steady_clock::now();
    if (done == total) {
      if (terminal && shown_) print(Stream::Error, "\r\x1B[K");
    } else if (now - last_ > (terminal ? (shown_ ? 100ms : 500ms) : 5s)) {
      print(Stream::Error,
            fmt::format("{}{} {} of {}{}", terminal ? "\r" : "", lead_, done, total, terminal ? "" : "\n"));
      last_ = now;
      shown_ = true;
    }
  }

 private:
  const char* lead_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  bool shown_ = false;
};

}  // namespace oclsp
