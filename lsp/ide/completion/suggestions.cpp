#include "lsp/ide/completion/suggestions.hpp"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "base/strings.hpp"

namespace oclsp::ide {
namespace {

/// Room for all that one letter usually fits, so that the editor can narrow the list without asking again.
constexpr size_t mostSuggestions = 1000;
constexpr size_t lettersCompared = 64;

constexpr bool isUpper(char c) {
  return c >= 'A' && c <= 'Z';
}

constexpr bool sameLetter(char a, char b) {
  constexpr int toLower = 'a' - 'A';
  return (isUpper(a) ? a + toLower : a) == (isUpper(b) ? b + toLower : b);
}

bool beginsPart(std::string_view name, size_t at) {
  if (at == 0) return true;
  const char before = name[at - 1];
  return name[at] == '_' || before == '_' || !isIdentifierChar(before) ||
         (isUpper(name[at]) && !isUpper(before)) || (isDigit(name[at]) && !isDigit(before));
}

/// Smaller is closer.
int distanceFrom(std::string_view typed, std::string_view label) {
  if (label.starts_with(typed)) return 0;
  return std::ranges::equal(label.substr(0, typed.size()), typed, sameLetter) ? 1 : 2;
}

SuggestionKind kindOf(const builtins::Builtin& builtin) {
  switch (builtin.kind) {
    case builtins::Kind::Function:
      return SuggestionKind::Function;
    case builtins::Kind::Type:
      return SuggestionKind::Type;
    case builtins::Kind::Qualifier:
    case builtins::Kind::Keyword:
      return SuggestionKind::Keyword;
    case builtins::Kind::Attribute:
      return SuggestionKind::Attribute;
    case builtins::Kind::Extension:
    case builtins::Kind::Feature:
      return SuggestionKind::Extension;
    case builtins::Kind::Constant:
    case builtins::Kind::Macro:
      break;
  }
  return SuggestionKind::Constant;
}

}  // namespace

bool SuggestionList::fits(std::string_view label) const {
  if (label.starts_with(typed_)) return true;
  label = label.substr(0, lettersCompared);
  // Bit n says that the letters so far can end at label[n].
  uint64_t ends = 0;
  for (const char letter : typed_) {
    uint64_t next = 0;
    bool mayJump = ends == 0;
    for (size_t at = 0; at < label.size(); ++at) {
      const bool continues = at > 0 && (ends >> (at - 1) & 1U) != 0;
      mayJump = mayJump || continues;
      if (mayJump && sameLetter(label[at], letter) && (continues || beginsPart(label, at))) {
        next |= uint64_t{1} << at;
      }
    }
    if (next == 0) return false;
    ends = next;
  }
  return true;
}

void SuggestionList::add(Suggestion suggestion) {
  if (!fits(suggestion.label)) return;
  if (suggestion.kind == SuggestionKind::Snippet || labels_.insert(suggestion.label).second) {
    gathered_.items.push_back(std::move(suggestion));
  }
}

void SuggestionList::add(const builtins::Builtin& builtin, Rank rank, unsigned order) {
  if (builtin.reserved || !fits(builtin.name)) return;
  add({.label = builtin.name,
       .kind = kindOf(builtin),
       .rank = rank,
       .order = order,
       .detail = builtin.signatures.empty() ? std::string(builtin.type) : builtin.signatures.front().label,
       .builtin = &builtin});
}

Suggestions SuggestionList::take() {
  std::vector<std::tuple<int, Rank, unsigned, std::string_view, size_t>> keys;
  keys.reserve(gathered_.items.size());
  for (const Suggestion& item : gathered_.items) {
    const int distance = item.rank == Rank::Expected ? 0 : distanceFrom(typed_, item.label);
    keys.emplace_back(distance, item.rank, item.order, item.label, keys.size());
  }
  std::ranges::sort(keys);
  Suggestions sorted{.incomplete = gathered_.incomplete || keys.size() > mostSuggestions};
  keys.resize(std::min(keys.size(), mostSuggestions));
  for (const auto& key : keys) sorted.items.push_back(std::move(gathered_.items[std::get<size_t>(key)]));
  return sorted;
}

}  // namespace oclsp::ide
