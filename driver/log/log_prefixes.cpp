#include "driver/log/log_prefixes.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"

namespace oclsp {
namespace {

constexpr size_t prefixBytes = 256;
constexpr size_t prefixesPerLine = 6;
constexpr size_t mostLearnedShapes = 8;

/// In a shape, `9` stands for digits, a space for spaces, `?` for a capital letter, and `*` for the text up
/// to the shape's next character, or up to a space.
constexpr auto usualShapes = std::to_array<std::string_view>({
    // Dates, times and seconds.
    "9-9-9T*",
    "9-9-9",
    "9/9/9",
    "9-9",
    "9:9:9",
    "9:9:9.*",
    "9:9:9,9",
    "9.9",
    // Tags, and GitHub's annotations.
    "[*]:",
    "[*] :",
    "[*]",
    "##[*]",
    // Android's logcat.
    "?/*:",
    "9 9 ? *:",
    "9-9/* ?/*:",
    // glog and syslog.
    "?9 9:9:9.9 9 *]",
    "?* 9 9:9:9 *:",
    // pytest, CTest, BuildKit and Visual Studio.
    "E",
    "9:",
    "#9",
    "9>",
});

/// The length of the prefix of that shape, with the spaces before it, or 0.
size_t prefixLength(std::string_view line, std::string_view shape) {
  const std::string_view head = line.substr(0, prefixBytes);
  size_t at = std::min(head.find_first_not_of(' '), head.size());
  for (size_t index = 0; index < shape.size(); ++index) {
    if (at == head.size()) return 0;
    const size_t from = at;
    const char wanted = shape[index];
    if (wanted == '9' || wanted == ' ') {
      while (at < head.size() && (wanted == '9' ? isDigit(head[at]) : isSpace(head[at]))) ++at;
    } else if (wanted == '*') {
      at = std::min(head.find(index + 1 < shape.size() ? shape[index + 1] : ' ', at), head.size());
    } else if (wanted == '?' ? head[at] >= 'A' && head[at] <= 'Z' : head[at] == wanted) {
      ++at;
    }
    if (at == from) return 0;
  }
  // Intel numbers its sources, so "12:34:56: error" begins with a position and not with a time.
  return at == line.size() || isSpace(line[at]) || contains("]>|", shape.substr(shape.size() - 1)) ? at : 0;
}

std::string shapeOf(std::string_view text) {
  std::string shape;
  for (const char c : trim(text.substr(0, prefixBytes))) {
    const char kind = isDigit(c) ? '9' : isSpace(c) ? ' ' : c;
    if ((kind != '9' && kind != ' ') || !shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

/// A compiler writes nothing before a caret but a gutter, which the line above it fills with a number.
std::vector<std::string> learnedShapes(std::span<const std::string_view> lines) {
  std::vector<std::string> shapes;
  for (size_t index = 1; index < lines.size() && shapes.size() < mostLearnedShapes; ++index) {
    const size_t end = lines[index].find_last_not_of(" \t^~") + 1;
    if (end == 0 || !contains(lines[index].substr(end), "^")) continue;
    std::string shape = shapeOf(lines[index].substr(0, end));
    if (shape.ends_with('|') && prefixLength(lines[index - 1], shape) == 0)
      shape = shapeOf(lines[index].substr(0, end - 1));
    if (!shape.empty() && prefixLength(lines[index - 1], shape) > 0 && std::ranges::count(shapes, shape) == 0)
      shapes.push_back(std::move(shape));
  }
  return shapes;
}

/// Removes one prefix from each line that has one, and the indent that all lines with that prefix share.
bool removeOuterPrefixes(std::span<std::string_view> lines, std::span<const std::string_view> shapes) {
  std::vector<size_t> shapeOfLine(lines.size(), npos);
  std::vector<size_t> indents(shapes.size(), npos);
  for (size_t index = 0; index < lines.size(); ++index) {
    // A caret with no prefix shows that the line is source, whatever it begins with.
    if (index + 1 < lines.size() && isCaretLine(lines[index + 1])) continue;
    for (size_t shape = 0; shape < shapes.size() && shapeOfLine[index] == npos; ++shape) {
      const size_t length = prefixLength(lines[index], shapes[shape]);
      if (length == 0) continue;
      lines[index].remove_prefix(length);
      shapeOfLine[index] = shape;
      indents[shape] = std::min(indents[shape], lines[index].find_first_not_of(' '));
    }
  }
  bool removed = false;
  for (size_t index = 0; index < lines.size(); ++index) {
    if (shapeOfLine[index] == npos) continue;
    lines[index].remove_prefix(std::min(indents[shapeOfLine[index]], lines[index].size()));
    removed = true;
  }
  return removed;
}

}  // namespace

void removePrefixes(std::span<std::string_view> lines) {
  const std::vector<std::string> learned = learnedShapes(lines);
  removeOuterPrefixes(lines, std::vector<std::string_view>(learned.begin(), learned.end()));
  for (size_t count = 0; count < prefixesPerLine; ++count) {
    if (!removeOuterPrefixes(lines, usualShapes)) break;
  }
}

}  // namespace oclsp
