// Maps structs to JSON and back. A struct lists its fields once, and needs no source file:
//
//   struct Hover {
//     MarkupContent contents;
//     std::optional<Range> range;
//     OCLSP_JSON(contents, range)
//   };
//
// A field may be a bool, a number, an enumeration (as its number), a string, a Uri, RawJson, another such
// struct, or an optional, vector, map or variant of these. An empty optional is left out of an object and is
// null elsewhere. Every other field is required. Members that the struct does not list are ignored.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "protocol/json.hpp"
#include "protocol/uri.hpp"

/// A trailing underscore is not part of the JSON name, which lets a field be called `default_`.
#define OCLSP_JSON(...)                 \
  template <typename Visit>             \
  void visitFields(Visit visit) {       \
    visit(#__VA_ARGS__, __VA_ARGS__);   \
  }                                     \
  template <typename Visit>             \
  void visitFields(Visit visit) const { \
    visit(#__VA_ARGS__, __VA_ARGS__);   \
  }

namespace oclsp::protocol {

/// Any value, as JSON text.
struct RawJson {
  std::string text = "null";
};

/// Params or a result that carry nothing. It is written as null, and any value reads as it.
struct Nothing {};

template <typename T>
void readJson(JsonView json, T& value);
template <typename T>
void writeJson(std::string& out, const T& value);

namespace mapping {

template <template <typename...> class Template, typename T>
constexpr bool is = false;
template <template <typename...> class Template, typename... Arguments>
inline constexpr bool is<Template, Template<Arguments...>> = true;

/// Removes the first name from a list such as "start, end".
std::string_view takeName(std::string_view& names);
/// Adds a comma unless an array or object has just begun.
void separate(std::string& out);
[[noreturn]] void failInMember(std::string_view name, const BadJson& error);

template <typename T>
void readMember(JsonView object, std::string_view name, T& value) {
  try {
    readJson(object[name], value);
  } catch (const BadJson& error) {
    failInMember(name, error);
  }
}

template <typename T>
void writeMember(std::string& out, std::string_view name, const T& value) {
  if constexpr (is<std::optional, T>) {
    if (!value) return;
  }
  separate(out);
  appendJsonString(out, name);
  out += ':';
  writeJson(out, value);
}

/// Takes the first alternative that fits.
template <size_t index = 0, typename Variant>
void readAlternative(JsonView json, Variant& value) {
  try {
    readJson(json, value.template emplace<index>());
  } catch (const BadJson&) {
    if constexpr (index + 1 == std::variant_size_v<Variant>) {
      throw;
    } else {
      readAlternative<index + 1>(json, value);
    }
  }
}

template <typename T>
T readInteger(JsonView json) {
  constexpr auto highest = std::min<uint64_t>(std::numeric_limits<T>::max(), INT64_MAX);
  return static_cast<T>(json.asInteger(std::numeric_limits<T>::min(), static_cast<int64_t>(highest)));
}

}  // namespace mapping

/// Throws BadJson, which names the member at fault.
template <typename T>
void readJson([[maybe_unused]] JsonView json, T& value) {
  if constexpr (std::is_same_v<T, Nothing>) {
    value = {};
  } else if constexpr (std::is_same_v<T, bool>) {
    value = json.asBool();
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(mapping::readInteger<std::underlying_type_t<T>>(json));
  } else if constexpr (std::is_integral_v<T>) {
    value = mapping::readInteger<T>(json);
  } else if constexpr (std::is_floating_point_v<T>) {
    value = json.asNumber();
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Uri>) {
    value = T(json.asString());
  } else if constexpr (std::is_same_v<T, RawJson>) {
    value.text = json.text();
  } else if constexpr (mapping::is<std::optional, T>) {
    if (!json.isNull()) readJson(json, *(value = typename T::value_type{}));
  } else if constexpr (mapping::is<std::vector, T>) {
    for (const JsonView element : json.elements()) readJson(element, value.emplace_back());
  } else if constexpr (mapping::is<std::map, T>) {
    for (const std::string& key : json.keys())
      mapping::readMember(json, key, value[typename T::key_type(key)]);
  } else if constexpr (mapping::is<std::variant, T>) {
    mapping::readAlternative(json, value);
  } else {
    if (!json.isObject()) throw BadJson("expected an object");
    value.visitFields([json](std::string_view names, auto&... fields) {
      (mapping::readMember(json, mapping::takeName(names), fields), ...);
    });
  }
}

template <typename T>
void writeJson(std::string& out, [[maybe_unused]] const T& value) {
  if constexpr (std::is_same_v<T, Nothing>) {
    out += "null";
  } else if constexpr (std::is_same_v<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::is_enum_v<T>) {
    out += std::to_string(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_integral_v<T>) {
    out += std::to_string(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    appendJsonNumber(out, value);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    appendJsonString(out, value);
  } else if constexpr (std::is_same_v<T, Uri>) {
    appendJsonString(out, value.spelling());
  } else if constexpr (std::is_same_v<T, RawJson>) {
    out += value.text;
  } else if constexpr (mapping::is<std::optional, T>) {
    value ? writeJson(out, *value) : writeJson(out, Nothing{});
  } else if constexpr (mapping::is<std::vector, T>) {
    out += '[';
    for (const auto& element : value) {
      mapping::separate(out);
      writeJson(out, element);
    }
    out += ']';
  } else if constexpr (mapping::is<std::map, T>) {
    out += '{';
    for (const auto& [key, member] : value) {
      mapping::separate(out);
      writeJson(out, key);
      out += ':';
      writeJson(out, member);
    }
    out += '}';
  } else if constexpr (mapping::is<std::variant, T>) {
    std::visit([&out](const auto& alternative) { writeJson(out, alternative); }, value);
  } else {
    out += '{';
    value.visitFields([&out](std::string_view names, const auto&... fields) {
      (mapping::writeMember(out, mapping::takeName(names), fields), ...);
    });
    out += '}';
  }
}

template <typename T>
T fromJson(JsonView json) {
  T value{};
  readJson(json, value);
  return value;
}

template <typename T>
T fromJson(const RawJson& json) {
  return fromJson<T>(JsonDocument(json.text).root());
}

template <typename T>
RawJson toJson(const T& value) {
  std::string text;
  writeJson(text, value);
  return {std::move(text)};
}

}  // namespace oclsp::protocol
