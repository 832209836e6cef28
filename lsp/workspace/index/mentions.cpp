#include "lsp/workspace/index/mentions.hpp"

#include <algorithm>

#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "lsp/syntax/directive.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

bool isNameChar(char c) {
  return isIdentifierChar(c) || c == '.' || c == '-' || c == '+';
}

/// For lines such as `#define COMPARE M2S(INCLUDE_PATH/compare.cl)`.
void addBareNames(std::string_view line, std::vector<std::string>& names) {
  for (size_t dot = line.find('.'); dot != npos; dot = line.find('.', dot)) {
    size_t begin = dot;
    while (begin > 0 && isNameChar(line[begin - 1])) --begin;
    while (dot < line.size() && isNameChar(line[dot])) ++dot;
    if (isIncludable(line.substr(begin, dot - begin))) names.emplace_back(line.substr(begin, dot - begin));
  }
}

/// `mark` is "#" or its digraph.
void addMentions(std::string_view text, std::string_view mark, std::vector<std::string>& names) {
  for (size_t hash = text.find(mark); hash != npos; hash = text.find(mark, hash)) {
    const size_t end =
        std::find_if(text.begin() + hash, text.end(), [](char c) { return c == '\n' || c == '\r'; }) -
        text.begin();
    const std::string_view line = trim(text.substr(hash + mark.size(), end - hash - mark.size()));
    hash = end;
    if (line.starts_with("define")) addBareNames(line, names);
    const std::string_view word(line.begin(), std::ranges::find_if_not(line, isIdentifierChar));
    if (!inclusionNamed(word)) continue;
    const std::string_view operand = trim(line.substr(word.size()));
    if (operand.starts_with('"') || operand.starts_with('<')) {
      const std::string_view name = operand.substr(1, operand.find_first_of("\">", 1) - 1);
      names.emplace_back(name.substr(name.find_last_of("/\\") + 1));
    } else {
      names.emplace_back(computedMention);
      addBareNames(operand, names);
    }
  }
}

}  // namespace

std::vector<std::string> mentionedNames(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view mark : {"#", "%:"}) addMentions(text, mark, names);
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace oclsp
