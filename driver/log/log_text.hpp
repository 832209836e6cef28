// Turns the bytes of a log into plain lines, and lines back into text that is fit for a message.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

/// Valid UTF-8 of at most limits::logBytes, without terminal colours, and with each line ended by "\n".
std::string plainLog(std::string_view bytes);

/// The lines of a plain log, each without trailing spaces. Blank lines in a row count as one.
std::vector<std::string_view> logLines(std::string_view plain);

/// Joins the lines that are neither blank nor garbled. Of many, it keeps the first and the last ones.
std::string readableLines(std::span<const std::string_view> lines);

}  // namespace oclsp
