#include "lsp/cli/report/snippet.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/cli/report/columns.hpp"

namespace oclsp {
namespace {

constexpr size_t tabStop = 8;
constexpr size_t longLineBytes = 200;
constexpr size_t bytesBeforeCaret = 60;
constexpr size_t bytesAfterCaret = 80;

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
