#include "lsp/settings/options.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/settings/allowlist.hpp"

namespace oclsp {
namespace {

/// The flags that oclsp carries out itself.
constexpr std::array<std::string_view, 4> ownFlags = {"-D", "-U", "-I", "-include"};

struct Word {
  std::string text;
  size_t item = 0;
  Span span;
  bool unclosed = false;
};

bool isEscape(std::string_view text) {
  return text.size() > 1 && text[0] == '\\' && (text[1] == '"' || text[1] == '\'' || text[1] == ' ');
}

/// The length of a leading 'a' or '\n', which in a macro's value keeps its quotes; else 0.
size_t characterLiteralLength(std::string_view text) {
  if (text.size() < 3 || text[0] != '\'') return 0;
  if (text[1] != '\\') return text[2] == '\'' ? 3 : 0;
  const size_t close = text.substr(0, 6).find('\'', 3);
  return close == npos ? 0 : close + 1;
}

/// Reads like a shell, but a backslash escapes only quotes and spaces, since it also separates folders.
Word readWord(std::string_view text, size_t item, size_t begin) {
  Word word{{}, item, {begin, begin}};
  char quote = 0;
  size_t& at = word.span.end;
  while (at < text.size() && (quote != 0 || !isSpace(text[at]))) {
    const std::string_view rest = text.substr(at);
    const size_t literal = quote == 0 ? characterLiteralLength(rest) : 0;
    if (literal > 0 && contains(word.text, "=")) {
      word.text += rest.substr(0, literal);
      at += literal - 1;
    } else if ((quote == '"' && rest.starts_with("\\\\")) ||
               (isEscape(rest) && (quote == 0 || (quote == '"' && rest[1] == '"')))) {
      word.text += text[++at];
    } else if (quote != 0 && rest[0] == quote) {
      quote = 0;
    } else if (quote == 0 && (rest[0] == '"' || (rest[0] == '\'' && rest.find('\'', 1) != npos))) {
      quote = rest[0];
    } else {
      word.text += rest[0];
    }
    ++at;
  }
  word.unclosed = quote != 0;
  return word;
}

void appendWords(std::vector<Word>& words, std::string_view text, size_t item) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (isSpace(text[at])) continue;
    words.push_back(readWord(text, item, at));
    at = words.back().span.end;
  }
}

bool looksLikeFlag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (word[1] == '-' || (isIdentifierChar(word[1]) && !isDigit(word[1])));
}

/// Whether the next word belongs to this flag even if it looks like a flag itself.
bool passesOnNextWord(std::string_view flag) {
  return (flag.starts_with("-X") && !contains(flag, "=")) || flag == "-mllvm";
}

/// Splits off the value of -DX or -Idir.
std::vector<std::string> splitOwnFlag(const std::string& word) {
  if (word.starts_with("-include=")) return {"-include", word.substr(word.find('=') + 1)};
  const std::string flag = word.substr(0, 2);
  if (word.size() > 2 && std::ranges::count(ownFlags, flag) > 0) return {flag, word.substr(2)};
  return {word};
}

class Grouper {
 public:
  Grouper(std::vector<Word> words, bool joinsWithinItem)
      : words_(std::move(words)), joinsWithinItem_(joinsWithinItem) {}

  std::vector<Option> options() {
    std::vector<Option> options;
    while (next_ < words_.size()) {
      Option option{{}, words_[next_].item, words_[next_].span};
      option.words = splitOwnFlag(take(option));
      if (std::ranges::count(ownFlags, option.words.front()) > 0) {
        takeOwnValue(option);
      } else {
        takeArguments(option);
      }
      if (!option.is("")) options.push_back(std::move(option));
    }
    return options;
  }

 private:
  bool argumentFollows() const { return next_ < words_.size() && !looksLikeFlag(words_[next_].text); }

  const std::string& take(Option& option) {
    const Word& word = words_[next_++];
    if (word.item == option.item) option.span.end = word.span.end;
    if (word.unclosed) option.mistake = "this option has no closing quote";
    if (word.text.find('\0') != npos) option.mistake = "this option holds a NUL character; remove it";
    return word.text;
  }

  void takeOwnValue(Option& option) {
    if (option.words.size() == 1) option.words.push_back(argumentFollows() ? take(option) : "");
    while (joinsWithinItem_ && argumentFollows() && words_[next_].item == words_[next_ - 1].item) {
      option.words.back() += " " + take(option);
    }
    if (!option.mistake.empty()) return;
    const bool isMacro = option.is("-D") || option.is("-U");
    if (option.words.back().empty()) {
      option.mistake =
          fmt::format("{} needs {} after it", option.words.front(), isMacro ? "a macro" : "a path");
    } else if (isMacro) {
      const std::string& value = option.words.back();
      option.mistake = mistakeIn(option.is("-D") ? parseDefinition(value) : MacroOption{value});
    }
  }

  void takeArguments(Option& option) {
    if (option.is("") || isHarmlessOption(option.words)) return;
    if (next_ < words_.size() && passesOnNextWord(option.words.front())) option.words.push_back(take(option));
    while (argumentFollows() && !isHarmlessOption(option.words)) option.words.push_back(take(option));
  }

  std::vector<Word> words_;
  bool joinsWithinItem_;
  size_t next_ = 0;
};

bool isMacroName(std::string_view name) {
  const size_t open = std::min(name.find('('), name.size());
  if (open == 0 || isDigit(name[0]) || !std::ranges::all_of(name.substr(0, open), isIdentifierChar))
    return false;
  if (open == name.size()) return true;
  return name.ends_with(')') &&
         std::ranges::all_of(name.substr(open + 1, name.size() - open - 2),
                             [](char c) { return isIdentifierChar(c) || c == ',' || c == ' ' || c == '.'; });
}

}  // namespace

std::vector<Option> parseOptions(std::string_view text) {
  std::vector<Word> words;
  appendWords(words, text, 0);
  return Grouper(std::move(words), false).options();
}

std::vector<Option> parseOptionArray(const std::vector<std::string>& items) {
  std::vector<Word> words;
  for (size_t item = 0; item < items.size(); ++item) appendWords(words, items[item], item);
  return Grouper(std::move(words), true).options();
}

std::string spellOption(const std::vector<std::string>& words) {
  // As a word of its own, such a value would be read as the next option.
  if (words.size() == 2 && std::ranges::count(ownFlags, words[0]) > 0 && looksLikeFlag(words[1]))
    return spellOption({words[0] + (words[0] == "-include" ? "=" : "") + words[1]});
  std::vector<std::string> spelled;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && word.find_first_of(" \t\r\n\v\f\"'\\") == npos;
    spelled.push_back(plain ? word : '"' + replaceAll(replaceAll(word, "\\", "\\\\"), "\"", "\\\"") + '"');
  }
  return join(spelled, " ");
}

MacroOption parseDefinition(std::string_view definition) {
  const size_t equals = definition.find('=');
  return {std::string(trim(definition.substr(0, equals))),
          std::string(equals == npos ? "1" : definition.substr(equals + 1))};
}

std::string mistakeIn(const MacroOption& macro) {
  if (!isMacroName(macro.name)) {
    return fmt::format("'{}' is not a macro name; write one such as TILE or MAX(a,b)", macro.name);
  }
  if (macro.value && macro.value->find_first_of("\r\n") != npos) {
    return fmt::format("the value of {} has a line break; write it on one line", macro.name);
  }
  return {};
}

}  // namespace oclsp
