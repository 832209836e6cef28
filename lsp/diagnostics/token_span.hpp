// Widens the point that a log gives to something that can be underlined.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "driver/log/log_entry.hpp"

namespace oclsp {

/// The first identifier that a message has in quotes, or empty.
std::string_view quotedName(std::string_view message);

/// Where the column, or else the caret, of `position` points in a line of `text`. Lines count from 0.
std::optional<size_t> pointedOffset(const Text& text, size_t line, const LogPosition& position);

/// The token at `offset`, or an `#include`'s whole name. Where there is none, as for "expected ';'" at the
/// end of a line, it is the token before. Empty only in a text with nothing to underline.
Span tokenSpan(const Text& text, size_t offset);

/// The token that is pointed at. Failing that, the name in that line that `message` quotes, or the line.
Span spanInLine(const Text& text, size_t line, const LogPosition& position, std::string_view message);

}  // namespace oclsp
