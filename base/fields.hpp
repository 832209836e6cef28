#pragma once

#include <tuple>

/// Inside a struct, lists the members that base/serialize.hpp writes and reads, in order.
#define OCLSP_SERIALIZED(...)     \
  auto serializedFields() {       \
    return std::tie(__VA_ARGS__); \
  }                               \
  auto serializedFields() const { \
    return std::tie(__VA_ARGS__); \
  }
