#include "lsp/ide/fixes/settings_edit.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/syntax/lexer.hpp"

namespace oclsp::ide {
namespace {

using Edits = std::vector<Edit>;

std::string_view spellingOf(std::string_view text, Span span) {
  return text.substr(span.begin, span.size());
}

/// The offset after the last thing before the closing bracket, be it a value, a comma or a comment.
size_t endOfContent(std::string_view text, const JsonValue& container) {
  return text.find_last_not_of(" \t\r\n", container.span.end - 2) + 1;
}

std::string_view indentationAt(std::string_view text, size_t offset) {
  const size_t line = text.find_last_of("\r\n", offset) + 1;
  return text.substr(line, text.find_first_not_of(" \t", line) - line);
}

Edits fillEmpty(std::string_view text, const JsonValue& container, const std::string& item, bool onOwnLine) {
  const bool hasLines = spellingOf(text, container.span).find_first_of("\r\n") != std::string_view::npos;
  const size_t end = endOfContent(text, container);
  if (!hasLines && !onOwnLine) return {insertion(end, item)};
  const std::string newLine = lineEndingOf(text) + std::string(indentationAt(text, container.span.begin));
  return {{{end, container.span.end - 1}, newLine + "  " + item + newLine}};
}

Edits append(std::string_view text, const JsonValue& container, const std::string& item,
             bool isRoot = false) {
  if (container.items.empty()) return fillEmpty(text, container, item, isRoot);
  const JsonValue& last = container.items.back();
  const size_t begin = container.type == JsonType::Object ? last.keySpan.begin : last.span.begin;
  const size_t lineBreak = text.find_last_of("\r\n", begin);
  if (lineBreak == std::string_view::npos || lineBreak < container.span.begin) {
    return {insertion(last.span.end, ", " + item)};
  }
  const size_t end = endOfContent(text, container);
  const std::string line = lineEndingOf(text) + std::string(indentationAt(text, begin)) + item;
  if (Lexer(text, last.span.end).next().is(",")) return {insertion(end, line + ",")};
  if (end == last.span.end) return {insertion(end, "," + line)};
  return {insertion(last.span.end, ","), insertion(end, line)};
}

using Extend = std::function<Edits(const JsonValue&)>;

/// Gives `key` the value `fresh` if it has none, and otherwise lets `extend` change the one that it has.
Edits changeMember(std::string_view text, const JsonValue& object, bool isRoot, std::string_view key,
                   const std::string& fresh, const Extend& extend) {
  const JsonValue* value = object.member(key);
  if (value == nullptr) return append(text, object, jsonString(key) + ": " + fresh, isRoot);
  return value->type == JsonType::Null ? Edits{{value->span, fresh}} : extend(*value);
}

/// The same in `entry`, or else at the top level, which may be missing.
Edits change(std::string_view text, const JsonValue* entry, std::string_view key, const std::string& fresh,
             const Extend& extend) {
  if (entry != nullptr) return changeMember(text, *entry, false, key, fresh, extend);
  const JsonTree document = parseJsonTree(text);
  if (document.mistake || document.root.type != JsonType::Object) return {};
  if (document.root.span.size() > 0) return changeMember(text, document.root, true, key, fresh, extend);
  const std::string newLine = lineEndingOf(text);
  const bool endsLine = text.empty() || text.ends_with(newLine);
  return {insertion(text.size(), fmt::format("{0}{{{1}  {2}: {3}{1}}}{1}", endsLine ? "" : newLine, newLine,
                                             jsonString(key), fresh))};
}

Edits extendDefines(std::string_view text, const JsonValue& defines, std::string_view name,
                    const std::string& value) {
  const bool fits = defines.type == JsonType::Object && defines.member(name) == nullptr;
  return fits ? append(text, defines, jsonString(name) + ": " + value) : Edits();
}

Edits extendList(std::string_view text, const JsonValue& list, const std::string& item) {
  const auto isItem = [&](const JsonValue& value) { return spellingOf(text, value.span) == item; };
  if (isItem(list) || std::ranges::any_of(list.items, isItem)) return {};
  if (list.type == JsonType::Array) return append(text, list, item);
  if (list.type != JsonType::String) return {};
  return {{list.span, fmt::format("[{}, {}]", spellingOf(text, list.span), item)}};
}

}  // namespace

std::vector<Edit> addToList(std::string_view settings, std::string_view key, const std::string& item,
                            const JsonValue* entry) {
  return change(settings, entry, key, "[" + item + "]",
                [&](const JsonValue& list) { return extendList(settings, list, item); });
}

std::vector<Edit> addDefine(std::string_view settings, std::string_view name, const std::string& value,
                            const JsonValue* entry) {
  const std::string fresh = fmt::format("{{{}: {}}}", jsonString(name), value);
  return change(settings, entry, "defines", fresh,
                [&](const JsonValue& defines) { return extendDefines(settings, defines, name, value); });
}

std::vector<Edit> addOption(std::string_view settings, const std::string& option, const JsonValue* entry) {
  return change(settings, entry, "options", jsonString(option), [&](const JsonValue& options) -> Edits {
    if (options.type != JsonType::String) return extendList(settings, options, jsonString(option));
    if (contains(options.text, option)) return {};
    return {insertion(options.span.end - 1, (options.text.empty() ? "" : " ") + option)};
  });
}

std::string jsonString(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') json += '\\';
    json += c == '\n'                             ? "\\n"
            : static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", static_cast<int>(c))
                                                  : std::string(1, c);
  }
  return json + '"';
}

}  // namespace oclsp::ide
