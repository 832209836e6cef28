// Turns values into bytes and back, for the messages between oclsp and its helper processes.
//
//   struct Greeting {
//     std::string name;
//     std::optional<Span> where;
//     OCLSP_SERIALIZED(name, where)
//   };
//
// It takes such structs, integers, enums, durations, strings, TextPtr, optional, variant, pair, array,
// vector, set and map. The bytes do not depend on the machine, since a worker may run at the other end of
// ssh. They are not JSON because sources and logs need not be UTF-8, and because a file can have 100,000
// symbols.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "base/fields.hpp"
#include "base/text.hpp"

namespace oclsp {

template <typename T>
concept SerializedAsNumber = std::is_integral_v<T> || std::is_enum_v<T>;

class Serializer {
 public:
  std::string take() { return std::move(bytes_); }

  template <typename T>
  void write(const T& value) {
    [[maybe_unused]] const auto writeEach = [this](const auto&... parts) { (this->write(parts), ...); };
    if constexpr (SerializedAsNumber<T>) {
      // Seven bits at a time, the lowest first. The eighth says that more follow.
      auto rest = static_cast<uint64_t>(value);
      for (; rest >= 0x80; rest >>= 7U) bytes_ += static_cast<char>(rest | 0x80U);
      bytes_ += static_cast<char>(rest);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      write(value.size());
      bytes_ += value;
    } else if constexpr (std::is_same_v<T, TextPtr>) {
      write(value ? std::optional(value->view()) : std::nullopt);
    } else if constexpr (requires { value.serializedFields(); }) {
      std::apply(writeEach, value.serializedFields());
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply(writeEach, value);
    } else if constexpr (requires { value.has_value(); }) {
      write(value.has_value());
      if (value) write(*value);
    } else if constexpr (requires { value.index(); }) {
      write(value.index());
      std::visit(writeEach, value);
    } else if constexpr (requires { typename T::period; }) {
      write(value.count());
    } else {
      write(value.size());
      for (const auto& element : value) write(element);
    }
  }

 private:
  std::string bytes_;
};

/// Takes time and memory in proportion to the bytes, whatever they are. An enum may get a value that has no
/// name, and a `Span` may lie outside its text, so check those before using them as indexes.
class Deserializer {
 public:
  explicit Deserializer(std::string_view bytes) : rest_(bytes) {}

  /// Whether the bytes were well formed, and have all been read.
  bool succeeded() const { return !failed_ && rest_.empty(); }

  template <typename T>
  void read(T& value) {
    [[maybe_unused]] const auto readEach = [this](auto&... parts) { (this->read(parts), ...); };
    if constexpr (SerializedAsNumber<T>) {
      const uint64_t number = readNumber();
      value = static_cast<T>(number);
      require(static_cast<uint64_t>(value) == number);
    } else if constexpr (std::is_same_v<T, std::string>) {
      const size_t size = readSize();
      value = rest_.substr(0, size);
      rest_.remove_prefix(size);
    } else if constexpr (std::is_same_v<T, TextPtr>) {
      value = next<bool>() ? makeText(next<std::string>()) : nullptr;
    } else if constexpr (requires { value.serializedFields(); }) {
      std::apply(readEach, value.serializedFields());
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply(readEach, value);
    } else if constexpr (requires { value.has_value(); }) {
      value = next<bool>() ? T(next<typename T::value_type>()) : std::nullopt;
    } else if constexpr (requires { value.index(); }) {
      readVariant(value);
    } else if constexpr (requires { typename T::period; }) {
      value = T(next<typename T::rep>());
    } else {
      readCollection(value);
    }
  }

 private:
  void require(bool condition) { failed_ = failed_ || !condition; }

  template <typename T>
  T next() {
    T value{};
    read(value);
    return value;
  }

  /// Gives 0 after a failure, which makes all that follows empty.
  uint64_t readNumber() {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && !failed_ && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    failed_ = true;
    return 0;
  }

  /// Every element takes at least one byte.
  size_t readSize() {
    const auto size = next<size_t>();
    require(size <= rest_.size());
    return failed_ ? 0 : size;
  }

  template <typename... Choices>
  void readVariant(std::variant<Choices...>& value) {
    const auto wanted = next<size_t>();
    require(wanted < sizeof...(Choices));
    size_t index = 0;
    ((index++ == wanted ? void(value.template emplace<Choices>(next<Choices>())) : void()), ...);
  }

  template <typename T>
  void readCollection(T& values) {
    // A struct that holds others of its own type must not be able to overflow the stack.
    constexpr size_t deepest = 500;
    require(++depth_ <= deepest);
    values.clear();
    for (size_t left = readSize(); left > 0 && !failed_; --left) {
      if constexpr (requires { typename T::mapped_type; }) {
        read(values[next<typename T::key_type>()]);
      } else {
        values.insert(values.end(), next<typename T::value_type>());
      }
    }
    --depth_;
  }

  std::string_view rest_;
  size_t depth_ = 0;
  bool failed_ = false;
};

template <typename T>
std::string serialize(const T& value) {
  Serializer serializer;
  serializer.write(value);
  return serializer.take();
}

/// Empty if the bytes are not those of a `T`.
template <typename T>
std::optional<T> deserialize(std::string_view bytes) {
  Deserializer deserializer(bytes);
  T value{};
  deserializer.read(value);
  if (!deserializer.succeeded()) return std::nullopt;
  return value;
}

}  // namespace oclsp
