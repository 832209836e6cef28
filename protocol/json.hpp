// Reading and writing JSON. It hides nlohmann/json, which is slow to compile.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace oclsp::protocol {

/// Text that is not JSON, or a value of the wrong type.
class BadJson : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A value in a JsonDocument, which must outlive it. A value that is absent reads as null. The `as`
/// functions, `elements` and `keys` throw BadJson for a value of another type.
class JsonView {
 public:
  JsonView() = default;
  explicit JsonView(const nlohmann::json* value) : value_(value) {}

  bool present() const { return value_ != nullptr; }
  bool isNull() const;
  bool isTrue() const;
  bool isInteger() const;
  bool isString() const;
  bool isArray() const;
  bool isObject() const;

  bool asBool() const;
  int64_t asInteger(int64_t lowest, int64_t highest) const;
  double asNumber() const;
  const std::string& asString() const;
  std::vector<JsonView> elements() const;
  std::vector<std::string> keys() const;

  /// Absent unless this is an object that has the member.
  JsonView operator[](std::string_view name) const;
  /// Follows a path such as "window.workDoneProgress".
  JsonView at(std::string_view path) const;
  std::string text() const;

 private:
  const nlohmann::json* value_ = nullptr;
};

class JsonDocument {
 public:
  JsonDocument() = default;
  /// Throws BadJson, also for nesting beyond the limit. Half a surrogate pair becomes U+FFFD.
  explicit JsonDocument(std::string text);

  JsonView root() const { return JsonView(root_.get()); }

 private:
  std::shared_ptr<const nlohmann::json> root_;
};

/// Appends `text` as a JSON string, in which bytes that are not UTF-8 become U+FFFD.
void appendJsonString(std::string& out, std::string_view text);
void appendJsonNumber(std::string& out, double number);

}  // namespace oclsp::protocol
