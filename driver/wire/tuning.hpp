// Limits of the workers and the cache that an environment variable can change.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdlib>

#include "base/limits.hpp"
#include "base/os/process.hpp"

namespace oclsp::tuning {

inline uint64_t positiveNumber(const char* variable, uint64_t usual) {
  constexpr uint64_t largest = 100'000'000;
  const uint64_t number = std::strtoull(environmentVariable(variable).value_or("").c_str(), nullptr, 10);
  return number > 0 && number <= largest ? number : usual;
}

inline uint64_t workerMemoryBytes() {
  return positiveNumber("OCLSP_WORKER_MEMORY_MIB", limits::workerMemoryBytes / limits::mebibyte) *
         limits::mebibyte;
}

inline uint64_t cacheBytes() {
  return positiveNumber("OCLSP_CACHE_MIB", limits::cacheBytes / limits::mebibyte) * limits::mebibyte;
}

/// For each of connecting, loading a driver, opening a device and the probe.
inline std::chrono::seconds startTime() {
  return std::chrono::seconds(positiveNumber("OCLSP_START_SECONDS", 30));
}

/// How long the last worker of a device stays without work. Any others stay for a tenth of that.
inline std::chrono::milliseconds idleTime() {
  return std::chrono::seconds(positiveNumber("OCLSP_IDLE_SECONDS", 600));
}

}  // namespace oclsp::tuning
