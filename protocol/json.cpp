#include "protocol/json.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp::protocol {
namespace {

constexpr size_t escapeSize = 6;

/// The code unit of a "\uXXXX" at `offset`, or 0.
unsigned escapedUnit(std::string_view text, size_t offset) {
  unsigned unit = 0;
  if (offset + escapeSize > text.size() || text.substr(offset, 2) != "\\u") return 0;
  std::from_chars(text.data() + offset + 2, text.data() + offset + escapeSize, unit, 16);
  return unit;
}

/// Returns the size of the escape at `offset`. JavaScript editors send half a surrogate pair if the buffer
/// holds one, and the parser would refuse the whole edit. U+FFFD takes its one column.
size_t mendEscape(std::string& text, size_t offset) {
  const unsigned unit = escapedUnit(text, offset);
  if ((unit & 0xF800U) != 0xD800U) return 2;
  if (unit < 0xDC00U && (escapedUnit(text, offset + escapeSize) & 0xFC00U) == 0xDC00U) return 2 * escapeSize;
  text.replace(offset, escapeSize, "\\uFFFD");
  return escapeSize;
}

/// The depth is checked ahead of parsing, which takes memory for each level.
void prepare(std::string& text) {
  size_t depth = 0;
  bool inString = false;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    const char c = text[offset];
    if (c == '"') {
      inString = !inString;
    } else if (inString) {
      if (c == '\\') offset += mendEscape(text, offset) - 1;
    } else if (c == '[' || c == '{') {
      if (++depth > limits::jsonDepth) {
        throw BadJson(fmt::format("it is nested deeper than the limit of {} levels", limits::jsonDepth));
      }
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
}

[[noreturn]] void failToBe(std::string_view expected, const nlohmann::json* value) {
  throw BadJson(fmt::format("expected {}, but got {}", expected, value ? value->type_name() : "nothing"));
}

}  // namespace

bool JsonView::isNull() const {
  return !present() || value_->is_null();
}

bool JsonView::isTrue() const {
  return present() && value_->is_boolean() && value_->get<bool>();
}

bool JsonView::isInteger() const {
  return present() && value_->is_number_integer();
}

bool JsonView::isString() const {
  return present() && value_->is_string();
}

bool JsonView::isArray() const {
  return present() && value_->is_array();
}

bool JsonView::isObject() const {
  return present() && value_->is_object();
}

bool JsonView::asBool() const {
  if (!present() || !value_->is_boolean()) failToBe("true or false", value_);
  return isTrue();
}

int64_t JsonView::asInteger(int64_t lowest, int64_t highest) const {
  // Clients write "the end of the line" as the largest number that they have, which may be 1.8e308.
  constexpr double huge = 9e18;
  const double number = asNumber();
  const auto integer = isInteger() && number < huge ? value_->get<int64_t>()
                                                    : static_cast<int64_t>(std::clamp(number, -huge, huge));
  if (std::trunc(number) != number || integer < lowest || integer > highest) {
    throw BadJson(fmt::format("{} is not an integer in the allowed range", text()));
  }
  return integer;
}

double JsonView::asNumber() const {
  if (!present() || !value_->is_number()) failToBe("a number", value_);
  return value_->get<double>();
}

const std::string& JsonView::asString() const {
  if (!isString()) failToBe("a string", value_);
  return value_->get_ref<const std::string&>();
}

std::vector<JsonView> JsonView::elements() const {
  if (!isArray()) failToBe("an array", value_);
  std::vector<JsonView> elements;
  for (const nlohmann::json& element : *value_) elements.emplace_back(&element);
  return elements;
}

std::vector<std::string> JsonView::keys() const {
  if (!isObject()) failToBe("an object", value_);
  std::vector<std::string> keys;
  for (auto member = value_->begin(); member != value_->end(); ++member) keys.push_back(member.key());
  return keys;
}

JsonView JsonView::operator[](std::string_view name) const {
  if (!isObject()) return {};
  const auto member = value_->find(std::string(name));
  return member == value_->end() ? JsonView() : JsonView(&*member);
}

JsonView JsonView::at(std::string_view path) const {
  JsonView found = *this;
  for (const std::string_view name : split(path, '.')) found = found[name];
  return found;
}

std::string JsonView::text() const {
  return present() ? value_->dump() : "null";
}

JsonDocument::JsonDocument(std::string text) {
  prepare(text);
  try {
    root_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    // The library's message starts with its own code, and ends by quoting a token of any size.
    const std::string_view message = error.what();
    throw BadJson(printable(message.substr(message.find(' ') + 1, 200)));
  }
}

void appendJsonString(std::string& out, std::string_view text) {
  const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, isPlain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += nlohmann::json(toValidUtf8(text)).dump();
  }
}

void appendJsonNumber(std::string& out, double number) {
  out += nlohmann::json(number).dump();
}

}  // namespace oclsp::protocol
