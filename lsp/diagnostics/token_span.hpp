// Widens the point that a log gives to something that can be underlined.
#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "driver/log/log_entry.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

/// The first identifier that a message has in quotes, or empty.
std::string_view quotedName(std::string_view message);

/// Where the column, or else the caret, of `position` points in a line of `text`. Lines count from 0.
std::optional<size_t> pointedOffset(const Text& text, size_t line, const LogPosition& position);

/// The token that is pointed at, or an `#include`'s whole name. Without a column, it is the name in that line
/// that `message` quotes, or else the line. Empty only in a text with no tokens. `tokens` are those of
/// `text`.
Span spanInLine(const Text& text, const TokenBuffer& tokens, size_t line, const LogPosition& position,
                std::string_view message);

}  // namespace oclsp
