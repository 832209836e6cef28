#include "lsp/workspace/settings/options.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/allowlist.hpp"

namespace oclsp {
namespace {

/// The flags that oclsp carries out itself.
constexpr std::array<std::string_view, 4> ownFlags = {"-D", "-U", "-I", "-include"};

struct Word {
  std::string text;
  size_t item = 0;
  Span span;
  bool unclosed = false;
  /// A space outside ASCII that separates it from its neighbour, if there is one.
  std::string_view oddSpace;
};

/// Whether it is a character outside ASCII that shows as a space or as nothing.
bool isOddSpace(char32_t code) {
  constexpr std::u32string_view others = U"\x85\u00A0\u1680\u2028\u2029\u202F\u205F\u2060\u3000\uFEFF";
  return (code >= 0x2000 && code <= 0x200F) || others.find(code) != npos;
}

/// The length in bytes of the odd spaces at the start of `text`.
size_t oddSpaceLength(std::string_view text) {
  size_t length = 0;
  for (std::string_view rest = text; !rest.empty() && isOddSpace(takeCharacter(rest));)
    length = text.size() - rest.size();
  return length;
}

bool holdsOddSpace(std::string_view text) {
  while (!text.empty() && oddSpaceLength(text) == 0) text.remove_prefix(1);
  return !text.empty();
}

bool looksLikeFlag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (word[1] == '-' || (isIdentifierChar(word[1]) && !isDigit(word[1])));
}

/// Whether an odd space between the two separates words. Inside a folder's name or a macro's value it does
/// not.
bool separatesWords(std::string_view before, std::string_view after) {
  const bool hasValue = before.size() > 2 && (before.starts_with("-D") || before.starts_with("-I"));
  return after.empty() || isSpace(after[0]) || looksLikeFlag(after) || (looksLikeFlag(before) && !hasValue);
}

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

/// Whether `rest` begins with a backslash of a Windows folder that would otherwise be an escape: one that
/// ends it, as in `-I inc\ -w` or `-I "inc\"`, or the first of a share, as in `-I "\\box\inc"`.
bool isFoldersBackslash(std::string_view rest, std::string_view before, char quote) {
  if (rest.size() < 2 || rest[0] != '\\') return false;
  if (rest[1] == '\\')
    return (before.empty() || before == "-I") && rest.size() > 2 && isIdentifierChar(rest[2]);
  const std::string_view after = trim(rest.substr(2));
  const bool closes =
      quote == 0 ? rest[1] == ' ' : rest[1] == quote && (rest.size() == 2 || isSpace(rest[2]));
  return closes && (after.empty() || looksLikeFlag(after));
}

/// Reads like a shell, but a backslash escapes only quotes and spaces, since it also separates folders.
Word readWord(std::string_view text, size_t item, size_t begin, bool lenient, bool isFolder) {
  Word word{{}, item, {begin, begin}};
  char quote = 0;
  size_t& at = word.span.end;
  while (at < text.size() && (quote != 0 || !isSpace(text[at]))) {
    const std::string_view rest = text.substr(at);
    const size_t literal = quote == 0 ? characterLiteralLength(rest) : 0;
    const bool isPlain =
        (isFolder || word.text.starts_with("-I")) && isFoldersBackslash(rest, word.text, quote);
    const bool escapes = (quote == '"' && rest.starts_with("\\\\")) ||
                         (isEscape(rest) && (quote == 0 || (quote == '"' && rest[1] == '"')));
    if (const size_t odd = lenient && quote == 0 ? oddSpaceLength(rest) : 0; odd > 0) {
      if (separatesWords(word.text, rest.substr(odd))) break;
      word.text += rest.substr(0, odd);
      at += odd - 1;
    } else if (literal > 0 && contains(word.text, "=")) {
      word.text += rest.substr(0, literal);
      at += literal - 1;
    } else if (escapes && !isPlain) {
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

void appendWords(std::vector<Word>& words, std::string_view text, size_t item, bool lenient) {
  std::string_view oddSpace;
  for (size_t at = 0; at < text.size();) {
    if (const size_t odd = lenient ? oddSpaceLength(text.substr(at)) : 0; odd > 0) {
      oddSpace = text.substr(at, odd);
      at += odd;
    } else if (isSpace(text[at])) {
      ++at;
    } else {
      words.push_back(readWord(text, item, at, lenient, !words.empty() && words.back().text == "-I"));
      words.back().oddSpace = std::exchange(oddSpace, {});
      at = words.back().span.end;
    }
  }
  if (!oddSpace.empty() && !words.empty()) words.back().oddSpace = oddSpace;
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

  std::vector<ParsedOption> options() {
    std::vector<ParsedOption> options;
    while (next_ < words_.size()) {
      ParsedOption option{{}, words_[next_].item, words_[next_].span};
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

  const std::string& take(ParsedOption& option) {
    const Word& word = words_[next_++];
    if (word.item == option.item) option.span.end = word.span.end;
    if (!word.oddSpace.empty()) {
      option.warning = fmt::format(
          "{} stands beside this option, and a driver would not take it for a space; replace it with a plain "
          "one",
          nameOfOddCharacter(word.oddSpace));
    }
    if (word.unclosed) option.mistake = "this option has no closing quote";
    if (word.text.find('\0') != npos) option.mistake = "this option holds a NUL character; remove it";
    return word.text;
  }

  void takeOwnValue(ParsedOption& option) {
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

  void takeArguments(ParsedOption& option) {
    if (option.is("") || isHarmlessOption(option.words)) return;
    if (next_ < words_.size() && passesOnNextWord(option.words.front())) option.words.push_back(take(option));
    while (argumentFollows() && !isHarmlessOption(option.words)) option.words.push_back(take(option));
  }

  std::vector<Word> words_;
  bool joinsWithinItem_;
  size_t next_ = 0;
};

/// In a folder, no escape may look like one of the backslashes that `isFoldersBackslash` keeps.
std::string quotedWord(std::string_view word, bool isFolder) {
  std::string quoted = "\"";
  for (size_t at = 0; at < word.size(); ++at) {
    const char next = at + 1 < word.size() ? word[at + 1] : '\0';
    const bool beginsFolder = isFolder && (at == 0 || word.substr(0, at) == "-I") && isIdentifierChar(next);
    if (word[at] == '"' || (word[at] == '\\' && !beginsFolder)) quoted += '\\';
    quoted += word[at];
    if (isFolder && word[at] == '"' && isSpace(next)) quoted += "\"\"";
  }
  return quoted + '"';
}

bool isMacroName(std::string_view name) {
  const size_t open = std::min(name.find('('), name.size());
  if (!isIdentifier(name.substr(0, open))) return false;
  if (open == name.size()) return true;
  return name.ends_with(')') &&
         std::ranges::all_of(name.substr(open + 1, name.size() - open - 2),
                             [](char c) { return isIdentifierChar(c) || c == ',' || c == ' ' || c == '.'; });
}

}  // namespace

std::vector<ParsedOption> parseOptions(std::string_view text) {
  std::vector<Word> words;
  appendWords(words, text, 0, true);
  return Grouper(std::move(words), false).options();
}

std::vector<ParsedOption> parseHostOptions(std::string_view text) {
  std::vector<Word> words;
  appendWords(words, text, 0, false);
  return Grouper(std::move(words), false).options();
}

std::vector<ParsedOption> parseOptionArray(const std::vector<std::string>& items) {
  std::vector<Word> words;
  for (size_t item = 0; item < items.size(); ++item) appendWords(words, items[item], item, true);
  return Grouper(std::move(words), true).options();
}

std::string spellOption(const std::vector<std::string>& words) {
  // As a word of its own, such a value would be read as the next option.
  if (words.size() == 2 && std::ranges::count(ownFlags, words[0]) > 0 && looksLikeFlag(words[1]))
    return spellOption({words[0] + (words[0] == "-include" ? "=" : "") + words[1]});
  std::vector<std::string> spelled;
  for (const std::string& word : words) {
    const bool plain =
        !word.empty() && word.find_first_of(" \t\r\n\v\f\"'\\") == npos && !holdsOddSpace(word);
    const bool isFolder = word.starts_with("-I") || (!spelled.empty() && spelled.back() == "-I");
    spelled.push_back(plain ? word : quotedWord(word, isFolder));
  }
  return join(spelled, " ");
}

std::string identityOfOption(const std::string& text) {
  if (text.starts_with("-O")) return "-O";
  if (!text.starts_with("-cl-") || text.starts_with("-cl-ext")) return text;
  return text.substr(0, text.find_first_of("= "));
}

std::string nameOfOddCharacter(std::string_view text) {
  const auto odd = std::ranges::find_if(text, [](unsigned char c) { return c >= 0x80; });
  if (odd == text.end()) return {};
  std::string_view rest(odd, text.end());
  const char32_t code = takeCharacter(rest);
  const char* meaning = "not ASCII";
  if (isOddSpace(code)) meaning = "a blank character";
  if (code == 0xA0 || code == 0x202F) meaning = "a no-break space";
  if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212) meaning = "a dash, not '-'";
  return fmt::format("U+{:04X} ({})", static_cast<unsigned>(code), meaning);
}

MacroOption parseDefinition(std::string_view definition) {
  const size_t equals = definition.find('=');
  return {std::string(trim(definition.substr(0, equals))),
          std::string(equals == npos ? "1" : definition.substr(equals + 1))};
}

std::string mistakeIn(const MacroOption& macro) {
  if (const std::string odd = nameOfOddCharacter(macro.name); !odd.empty())
    return fmt::format("'{}' is not a macro name, since it holds {}; remove that", macro.name, odd);
  if (!isMacroName(macro.name)) {
    return fmt::format("'{}' is not a macro name; write one such as TILE or MAX(a,b)", macro.name);
  }
  if (macro.value && macro.value->find_first_of("\r\n") != npos) {
    return fmt::format("the value of {} has a line break; write it on one line", macro.name);
  }
  return {};
}

}  // namespace oclsp
