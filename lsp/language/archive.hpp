// Turns structs into bytes and back, between two programs of one build on one machine. A survey has tens of
// thousands of entries, and reading them as JSON would hold up the loop.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#define OCLSP_ARCHIVED(...)       \
  auto fields() {                 \
    return std::tie(__VA_ARGS__); \
  }                               \
  auto fields() const {           \
    return std::tie(__VA_ARGS__); \
  }

namespace oclsp::language {

template <typename T>
void archive(std::string& out, const T& value) {
  if constexpr (requires { value.fields(); }) {
    std::apply([&out](const auto&... fields) { (archive(out, fields), ...); }, value.fields());
  } else if constexpr (requires { value.has_value(); }) {
    archive(out, value.has_value());
    if (value) archive(out, *value);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else {
    archive(out, static_cast<uint32_t>(value.size()));
    if constexpr (std::is_same_v<T, std::string>) {
      out += value;
    } else {
      for (const auto& element : value) archive(out, element);
    }
  }
}

/// Takes `value` from the front of `bytes`. Throws std::out_of_range if they are too few.
template <typename T>
void restore(std::string_view& bytes, T& value) {
  const auto take = [&bytes](size_t count) {
    const char* taken = bytes.data();
    bytes = bytes.substr(count);
    return taken;
  };
  if constexpr (requires { value.fields(); }) {
    std::apply([&bytes](auto&... fields) { (restore(bytes, fields), ...); }, value.fields());
  } else if constexpr (requires { value.has_value(); }) {
    if (*take(1) != 0) restore(bytes, value.emplace());
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    std::memcpy(&value, take(sizeof value), sizeof value);
  } else {
    uint32_t size = 0;
    restore(bytes, size);
    if constexpr (std::is_same_v<T, std::string>) {
      value.assign(take(size), size);
    } else {
      if (size > bytes.size()) throw std::out_of_range("more elements than bytes");
      value.resize(size);
      for (auto& element : value) restore(bytes, element);
    }
  }
}

template <typename T>
std::string archived(const T& value) {
  std::string bytes;
  archive(bytes, value);
  return bytes;
}

/// Empty if the bytes are not those of a `T`.
template <typename T>
std::optional<T> restored(std::string_view bytes) {
  T value;
  try {
    restore(bytes, value);
  } catch (const std::out_of_range&) {
    return std::nullopt;
  }
  if (!bytes.empty()) return std::nullopt;
  return value;
}

}  // namespace oclsp::language
