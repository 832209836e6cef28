#include "driver/log/log_text.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr size_t lineBytes = size_t{16} << 10U;
constexpr size_t shownLineBytes = 400;
constexpr size_t shownLinesAtEachEnd = 10;
constexpr std::string_view replacementCharacter = "\uFFFD";

std::string_view firstBytes(std::string_view text, size_t count) {
  if (text.size() <= count) return text;
  count = characterStart(text, count);
  return text.substr(0, count);
}

/// The length of the control sequence, such as "ESC [ 1 ; 31 m", that starts `text`.
size_t escapeLength(std::string_view text) {
  // `tput sgr0` also chooses a character set.
  if (text.starts_with("\x1B(B")) return 3;
  if (!text.starts_with("\x1B[")) return 1;
  size_t end = 2;
  while (end < text.size() && text[end] >= ' ' && text[end] < '@') ++end;
  return end < text.size() && text[end] >= '@' && text[end] <= '~' ? end + 1 : end;
}

/// Empty if too little of the line is text.
std::string readableLine(std::string_view line) {
  const std::string_view start = firstBytes(line, shownLineBytes);
  const std::string shown = printable(start);
  std::string text(trim(replaceAll(shown, replacementCharacter, "")));
  const auto damaged = static_cast<size_t>(std::ranges::count(shown, replacementCharacter.front()));
  size_t longestWord = 0;
  size_t word = 0;
  for (const char c : shown) {
    word = isIdentifierChar(c) ? word + 1 : 0;
    longestWord = std::max(longestWord, word);
  }
  if (damaged * 3 > text.size() && longestWord < 5) return {};
  return start.size() < line.size() ? text + "..." : text;
}

}  // namespace

std::string plainLog(std::string_view bytes) {
  const std::string text = toValidUtf8(bytes.substr(0, limits::logBytes));
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\x1B') {
      at += escapeLength(std::string_view(text).substr(at)) - 1;
    } else if (c != '\r') {
      // A host that prints several logs in a row leaves each one's terminator between them.
      plain += c == '\0' ? '\n' : c;
    } else {
      // Text that went through two Windows programs has "\r\r\n".
      if (text.compare(at + 1, 1, "\n") != 0 && text.compare(at + 1, 2, "\r\n") != 0) plain += '\n';
    }
  }
  return plain;
}

std::vector<std::string_view> logLines(std::string_view plain) {
  std::vector<std::string_view> lines;
  while (!plain.empty()) {
    const size_t end = std::min(plain.find('\n'), plain.size());
    std::string_view line = firstBytes(plain.substr(0, end), lineBytes);
    while (!line.empty() && isSpace(line.back())) line.remove_suffix(1);
    if (!line.empty() || (!lines.empty() && !lines.back().empty())) lines.push_back(line);
    plain.remove_prefix(std::min(end + 1, plain.size()));
  }
  return lines;
}

std::string readableLines(std::span<const std::string_view> lines) {
  std::vector<std::string> shown;
  const auto show = [&](std::string_view line, size_t index) {
    std::string text = readableLine(line);
    if (!text.empty()) shown.insert(shown.begin() + static_cast<ptrdiff_t>(index), std::move(text));
  };
  for (; !lines.empty() && shown.size() < shownLinesAtEachEnd; lines = lines.subspan(1)) {
    show(lines.front(), shown.size());
  }
  for (; !lines.empty() && shown.size() < 2 * shownLinesAtEachEnd; lines = lines.first(lines.size() - 1)) {
    show(lines.back(), shownLinesAtEachEnd);
  }
  if (!lines.empty()) show(fmt::format("({} lines left out)", lines.size()), shownLinesAtEachEnd);
  return join(shown, "\n");
}

}  // namespace oclsp
