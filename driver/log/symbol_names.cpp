#include "driver/log/symbol_names.hpp"

#include <algorithm>
#include <array>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Words, in lower case, that are followed by a name.
struct Cue {
  std::string_view words;
  SymbolFault fault;
};

constexpr auto cues = std::to_array<Cue>({
    {"undefined reference to", SymbolFault::Undefined},
    {"undefined symbol", SymbolFault::Undefined},
    {"undefined hidden symbol", SymbolFault::Undefined},
    {"undefined protected symbol", SymbolFault::Undefined},
    {"undefined function", SymbolFault::Undefined},
    {"undefined external function", SymbolFault::Undefined},
    {"referenced an external function", SymbolFault::Undefined},
    {"referenced an external symbol", SymbolFault::Undefined},
    {"unresolved extern function", SymbolFault::Undefined},
    {"unresolved extern variable", SymbolFault::Undefined},
    {"unresolved external reference to", SymbolFault::Undefined},
    {"unresolved external symbol", SymbolFault::Undefined},
    {"cannot find symbol", SymbolFault::Undefined},
    {"symbols not found", SymbolFault::Undefined},
    {"unrecognized function call", SymbolFault::Undefined},
    {"unsupported call to function", SymbolFault::Undefined},
    {"linking globals named", SymbolFault::Duplicate},
    {"duplicate symbol", SymbolFault::Duplicate},
    {"duplicate definition of function", SymbolFault::Duplicate},
    {"multiple definition of", SymbolFault::Duplicate},
    {"were found for", SymbolFault::Duplicate},
    {"entry function", SymbolFault::None},
    {"in function", SymbolFault::None},
    {"for function", SymbolFault::None},
    {"for entry", SymbolFault::None},
    {"kernel", SymbolFault::None},
    {"function", SymbolFault::None},
    {"program for", SymbolFault::None},
});

std::string_view leadingWord(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, isIdentifierChar) - text.begin());
}

/// The function's own name in an Itanium mangled name, or empty.
std::string_view unmangledName(std::string_view word) {
  if (!takePrefix(word, "_Z")) return {};
  const bool nested = takePrefix(word, "N");
  std::string_view name;
  do {
    if (!takePrefix(word, "L")) takePrefix(word, "K");
    const auto length = takeNumber(word);
    if (!length || *length > word.size()) break;
    name = word.substr(0, *length);
    word.remove_prefix(*length);
  } while (nested);
  return name;
}

/// Replaces each word of `text` with a part of itself.
std::string rewriteWords(std::string_view text, std::string_view (*rewrite)(std::string_view)) {
  std::string result;
  while (!text.empty()) {
    const std::string_view word = leadingWord(text);
    result += word.empty() ? text.substr(0, 1) : rewrite(word);
    text.remove_prefix(std::max<size_t>(word.size(), 1));
  }
  return result;
}

std::string_view withoutBuiltInPrefix(std::string_view word) {
  takePrefix(word, "_cl_");
  return word;
}

}  // namespace

NamedSymbol symbolIn(std::string_view message) {
  const std::string lower = lowercase(message);
  for (const Cue& cue : cues) {
    const size_t found = findWord(lower, cue.words);
    if (found == npos) continue;
    const size_t end = found + cue.words.size();
    const size_t begin = message.find_first_not_of(" :'`\"[<@", end);
    if (begin == npos) continue;
    const std::string_view name = leadingWord(message.substr(begin));
    if (!name.empty() && !isDigit(name.front())) return {demangled(name), cue.fault};
  }
  return {};
}

std::string demangled(std::string_view text) {
  return rewriteWords(text, [](std::string_view word) {
    const std::string_view name = unmangledName(word);
    return name.empty() ? word : withoutBuiltInPrefix(name);
  });
}

std::string withoutBuiltInPrefixes(std::string_view text) {
  return rewriteWords(text, withoutBuiltInPrefix);
}

}  // namespace oclsp
