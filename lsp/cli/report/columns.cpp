#include "lsp/cli/report/columns.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/encoding.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

using CodeRange = std::pair<char32_t, char32_t>;

// wcwidth would need a UTF-8 locale, which a CI job often lacks.
constexpr CodeRange zeroWidth[] = {{0x0300, 0x036F}, {0x0483, 0x0489}, {0x0591, 0x05BD}, {0x064B, 0x065F},
                                   {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0x200B, 0x200F}, {0x20D0, 0x20FF},
                                   {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF}};
constexpr CodeRange doubleWidth[] = {
    {0x1100, 0x115F},   {0x2705, 0x2705},   {0x274C, 0x274C},   {0x2E80, 0x303E},  {0x3041, 0xA4CF},
    {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},   {0xFF00, 0xFF60},  {0xFFE0, 0xFFE6},
    {0x1F300, 0x1F64F}, {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};

bool liesIn(char32_t character, std::span<const CodeRange> ranges) {
  return std::ranges::any_of(
      ranges, [&](CodeRange range) { return range.first <= character && character <= range.second; });
}

}  // namespace

size_t displayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const char32_t character = takeCharacter(text);
    width += character < 0x300                ? 1
             : liesIn(character, zeroWidth)   ? 0
             : liesIn(character, doubleWidth) ? 2
                                              : 1;
  }
  return width;
}

std::string alignColumns(std::vector<TableRow> rows) {
  std::vector<size_t> widths;
  for (TableRow& row : rows) {
    widths.resize(row.size());
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = oneLine(row[column]);
      widths[column] = std::max(widths[column], displayWidth(row[column]));
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      text.append(row[column]).append(widths[column] - displayWidth(row[column]) + 2, ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace oclsp
