#include "lsp/cli/report/snippet.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/encoding.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t tabStop = 8;
constexpr size_t longLineBytes = 200;
constexpr size_t bytesBeforeCaret = 60;
constexpr size_t bytesAfterCaret = 80;

using CodeRange = std::pair<char32_t, char32_t>;

// wcwidth would need a UTF-8 locale, which a CI job often lacks.
constexpr CodeRange zeroWidth[] = {{0x0300, 0x036F}, {0x0483, 0x0489}, {0x0591, 0x05BD}, {0x064B, 0x065F},
                                   {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0x200B, 0x200F}, {0x20D0, 0x20FF},
                                   {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF}};
constexpr CodeRange doubleWidth[] = {
    {0x1100, 0x115F},   {0x2705, 0x2705},   {0x274C, 0x274C},   {0x2E80, 0x303E},  {0x3041, 0xA4CF},
    {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},  {0xFFE0, 0xFFE6},
    {0x1F300, 0x1F64F}, {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};

bool isAmong(char32_t character, std::span<const CodeRange> ranges) {
  return std::ranges::any_of(
      ranges, [&](CodeRange range) { return range.first <= character && character <= range.second; });
}

size_t characterStart(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && isContinuationByte(text[offset])) --offset;
  return offset;
}

/// Returns the width of the line afterwards.
size_t appendShown(std::string& line, std::string_view source) {
  for (const char c : printable(source)) {
    if (c == '\t') {
      line.append(tabStop - displayWidth(line) % tabStop, ' ');
    } else {
      line += c;
    }
  }
  return displayWidth(line);
}

}  // namespace

size_t displayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const char32_t character = takeCharacter(text);
    width += character < 0x300                 ? 1
             : isAmong(character, zeroWidth)   ? 0
             : isAmong(character, doubleWidth) ? 2
                                               : 1;
  }
  return width;
}

MarkedLine snippetOf(const Location& location) {
  const Text& text = *location.text;
  const Span line = text.lineAround(location.span.begin);
  const size_t caret = std::clamp(location.span.begin, line.begin, line.end);
  Span shown = line;
  if (line.size() > longLineBytes) {
    shown = {characterStart(text.view(), caret - std::min(caret - line.begin, bytesBeforeCaret)),
             characterStart(text.view(), std::min(line.end, caret + bytesAfterCaret))};
  }
  const size_t markedEnd = std::clamp(location.span.end, caret, std::max(caret, shown.end));

  MarkedLine snippet{shown.begin > line.begin ? "..." : "", {}};
  const size_t indent = appendShown(snippet.line, text.slice({shown.begin, caret}));
  const size_t marked = appendShown(snippet.line, text.slice({caret, markedEnd})) - indent;
  appendShown(snippet.line, text.slice({markedEnd, shown.end}));
  if (shown.end < line.end) snippet.line += "...";
  snippet.marks = std::string(indent, ' ') + '^' + std::string(std::max<size_t>(marked, 1) - 1, '~');
  return snippet;
}

}  // namespace oclsp
