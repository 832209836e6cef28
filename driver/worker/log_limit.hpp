#pragma once

#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {

/// Keeps both ends: warnings can push the only error far down.
inline std::string withinLogLimit(std::string log) {
  if (log.size() <= limits::logBytes) return log;
  constexpr size_t half = limits::logBytes / 2 - 256;
  const std::string_view head = std::string_view(log).substr(0, half);
  const std::string_view tail = std::string_view(log).substr(log.size() - half);
  return std::string(head.substr(0, head.rfind('\n'))) +
         "\nwarning: the build log is longer than the limit of " + readableBytes(limits::logBytes) +
         ", so its middle is left out\n" + std::string(tail.substr(tail.find('\n') + 1));
}

}  // namespace oclsp
