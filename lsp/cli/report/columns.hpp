// Lines text up as a terminal shows it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// The width of `text` in a terminal's cells. It must be valid UTF-8 without tabs.
size_t displayWidth(std::string_view text);

using TableRow = std::vector<std::string>;

/// A line for each row, with each cell made printable. All rows must have the same number of cells.
std::string alignColumns(std::vector<TableRow> rows);

}  // namespace oclsp
