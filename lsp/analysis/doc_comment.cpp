#include "lsp/analysis/doc_comment.hpp"

#include <algorithm>
#include <vector>

#include "base/strings.hpp"
#include "lsp/syntax/lexer.hpp"

namespace oclsp::analysis {
namespace {

constexpr size_t shownLines = 40;

size_t lineStart(std::string_view text, size_t offset) {
  return text.substr(0, offset).find_last_of("\r\n") + 1;
}

/// `start` begins a line that is not the first.
size_t previousLineStart(std::string_view text, size_t start) {
  return lineStart(text, start - (text.substr(0, start).ends_with("\r\n") ? 2 : 1));
}

std::string_view commentAfter(std::string_view text, size_t end) {
  const size_t at = text.find_first_not_of(" \t;,", end);
  if (at == npos || text[at] != '/') return {};
  const Token token = Lexer(text, at).nextOrComment();
  return token.kind == TokenKind::Comment ? token.spelling : "";
}

std::string withoutMarkers(std::string_view comment) {
  const std::string unified = replaceAll(replaceAll(comment, "\r\n", "\n"), "\r", "\n");
  std::vector<std::string> lines;
  for (std::string_view rest = unified; !rest.empty() && lines.size() < shownLines;) {
    std::string_view line = trim(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (line.ends_with("*/")) line = line.substr(0, line.find_last_not_of('*', line.size() - 2) + 1);
    line.remove_prefix(std::min(line.find_first_not_of("/*!<"), line.size()));
    const bool isRule = line.find_first_not_of("-=*/#_ ") == npos;
    lines.emplace_back(isRule ? "" : trim(line));
  }
  return std::string(trim(join(lines, "\n")));
}

std::string commandAsMarkdown(std::string_view line) {
  std::string_view rest = line;
  const std::string_view command = takeWord(rest).substr(1);
  if (command == "brief" || command == "details") return markdownText(rest);
  if (command == "return" || command == "returns") return "Returns: " + markdownText(rest);
  if (command != "param" && !command.starts_with("param[")) return markdownText(line);
  if (rest.starts_with('[')) takeWord(rest);
  std::string_view name = takeWord(rest);
  if (name.ends_with(':')) name.remove_suffix(1);
  return markdownCode(name) + ": " + markdownText(rest);
}

}  // namespace

std::string_view commentAbove(std::string_view text, size_t start) {
  size_t begin = start;
  while (begin > 0) {
    const size_t previous = previousLineStart(text, begin);
    const std::string_view line = trim(text.substr(previous, begin - previous));
    if (line.starts_with("//")) {
      begin = previous;
      continue;
    }
    const size_t opening = begin == start && line.ends_with("*/") ? text.rfind("/*", begin - 1) : npos;
    if (opening != npos && trim(text.substr(0, opening).substr(lineStart(text, opening))).empty())
      begin = opening;
    break;
  }
  return text.substr(begin, start - begin);
}

std::string summaryOf(std::string_view comment) {
  const size_t end = std::min({comment.find("\n\n"), comment.find("\n@"), comment.find("\n\\")});
  return replaceAll(comment.substr(0, end), "\n", " ");
}

std::string commentAsMarkdown(std::string_view comment) {
  std::string markdown;
  for (std::string_view rest = comment; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    const bool isCommand = line.starts_with('@') || line.starts_with('\\');
    if (!markdown.empty()) markdown += isCommand || line.starts_with("- ") ? "\n\n" : "\n";
    markdown += isCommand ? commandAsMarkdown(line) : markdownText(line);
  }
  return markdown;
}

std::string commentOn(std::string_view text, Span declaration) {
  // A comment above a line belongs only to the first declaration on that line.
  const size_t start = text.substr(0, declaration.begin).find_last_of("\r\n(,;{") + 1;
  const bool first = start == 0 || isSpace(text[start - 1]);
  const std::string above = first ? withoutMarkers(commentAbove(text, start)) : "";
  const bool oneLine = text.substr(declaration.begin, declaration.size()).find_first_of("\r\n") == npos;
  return above.empty() && oneLine ? withoutMarkers(commentAfter(text, declaration.end)) : above;
}

std::string documentationOf(const FileSymbols& symbols, const Symbol& symbol) {
  for (const Site& site : {symbol.definition.value_or(symbol.firstDeclaration), symbol.firstDeclaration}) {
    const std::optional<Location> location = symbols.locate(site.extent);
    std::string comment = location ? commentOn(location->text->view(), location->span) : "";
    if (!comment.empty()) return comment;
  }
  return {};
}

}  // namespace oclsp::analysis
