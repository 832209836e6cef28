#include "lsp/record/template.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// A file with fewer fixed tokens than this could match a source by chance.
constexpr size_t fewestFixedTokens = 12;
constexpr size_t longestValue = 256;

bool looksLikePlaceholder(const Token& token) {
  const std::string_view word = token.spelling;
  return token.kind == TokenKind::Identifier &&
         (word.starts_with('$') || (word.starts_with("__") && word.ends_with("__")) || isInCapitals(word));
}

std::string spell(std::span<const TokenRef> tokens) {
  std::string text;
  for (const Token& token : tokens)
    text.append(token.followsSpace && !text.empty() ? " " : "") += token.spelling;
  return text;
}

bool beginsWith(std::span<const TokenRef> source, std::span<const TokenRef> start) {
  return start.size() <= source.size() &&
         std::ranges::equal(start, source.first(start.size()), {}, &Token::spelling, &Token::spelling);
}

std::span<const Placeholder> overlapping(std::span<const Placeholder> all, Span span) {
  return {std::ranges::partition_point(all, [&](const Placeholder& p) { return p.span.end <= span.begin; }),
          std::ranges::partition_point(all, [&](const Placeholder& p) { return p.span.begin < span.end; })};
}

/// Whether a placeholder runs through both tokens, or its value becomes a part of the word beside it.
bool areJoined(const Token& left, const Token& right, std::span<const Placeholder> all) {
  const auto isWord = [](const Token& token) {
    return token.kind == TokenKind::Identifier || token.kind == TokenKind::Number;
  };
  const auto before = overlapping(all, left.span);
  const auto after = overlapping(all, right.span);
  if (!before.empty() && !after.empty() && &before.back() == &after.front()) return true;
  return left.span.end == right.span.begin &&
         ((!before.empty() && before.back().span.end == left.span.end && isWord(right)) ||
          (!after.empty() && after.front().span.begin == right.span.begin && isWord(left)));
}

}  // namespace

std::vector<TokenRef> tokensOf(const TokenBuffer& buffer) {
  const TokenRange all = buffer.all();
  std::vector<TokenRef> tokens(all.size());
  std::ranges::copy(all, tokens.begin());
  return tokens;
}

/// Gathers the replacements that turn the parts into what the source has for them.
class Template::FilledValues {
 public:
  /// Returns false if `value` does not fit the part, or contradicts an earlier one.
  bool add(const TokenGroup& part, std::string_view value) {
    if (part.placeholders.empty()) return add({.key = std::string(part.spelling)}, part.spelling, value);
    const size_t origin = part.tokens.front().span.begin;
    const auto textOf = [&](Span span) { return part.spelling.substr(span.begin - origin, span.size()); };
    const std::string_view prefix = textOf({origin, part.placeholders.front().span.begin});
    if (!value.starts_with(prefix)) return false;
    value.remove_prefix(prefix.size());
    for (size_t index = 0; index < part.placeholders.size(); ++index) {
      const Placeholder& placeholder = part.placeholders[index];
      const bool isLast = index + 1 == part.placeholders.size();
      const std::string_view after =
          textOf({placeholder.span.end,
                  isLast ? part.tokens.back().span.end : part.placeholders[index + 1].span.begin});
      const size_t end = isLast ? value.rfind(after) : value.find(after);
      if (end == npos || !add(placeholder, textOf(placeholder.span), value.substr(0, end))) return false;
      value.remove_prefix(end + after.size());
    }
    return value.empty();
  }

  std::map<std::string, std::string> replacements() && {
    std::erase_if(values_, [this](const auto& value) { return !changed_.contains(value.first); });
    return std::move(values_);
  }

 private:
  bool add(const Placeholder& placeholder, std::string_view written, std::string_view value) {
    if (value != written) changed_.insert(placeholder.key);
    if (values_.try_emplace(placeholder.key, value).first->second == value) return true;
    const std::string ofThisUse = placeholder.key + ":" + std::to_string(placeholder.ordinal);
    values_[ofThisUse] = value;
    changed_.insert(ofThisUse);
    return placeholder.ordinal > 0;
  }

  std::map<std::string, std::string> values_;
  std::set<std::string> changed_;
};

Template::Template(const TemplateText& file, std::span<const TokenRef> tokens) {
  while (!tokens.empty()) {
    size_t count = 1;
    while (count < tokens.size() && areJoined(tokens[count - 1], tokens[count], file.placeholders)) ++count;
    const Span span{tokens.front().span.begin, tokens[count - 1].span.end};
    const auto placeholders = overlapping(file.placeholders, span);
    // A placeholder that a comment or a quote cuts in two does not count.
    const bool areWhole = !placeholders.empty() && span.covers(placeholders.front().span) &&
                          span.covers(placeholders.back().span);
    parts_.push_back({tokens.first(count), areWhole ? placeholders : placeholders.first(0),
                      std::string_view(file.text).substr(span.begin, span.size()),
                      areWhole || looksLikePlaceholder(tokens.front())});
    tokens = tokens.subspan(count);
  }
  const auto fixed = static_cast<size_t>(std::ranges::count(parts_, false, &TokenGroup::mayDiffer));
  if (fixed < fewestFixedTokens || fixed == parts_.size()) parts_.clear();
}

std::optional<Template::TemplateMatch> Template::fillFrom(std::span<const TokenRef> source) const {
  if (parts_.empty()) return std::nullopt;
  FilledValues values;
  std::map<std::string_view, size_t> lengths;
  size_t covered = 0;
  for (size_t index = 0; index < parts_.size(); ++index) {
    const TokenGroup& part = parts_[index];
    const std::span<const TokenRef> rest = source.subspan(covered);
    const bool unchanged = beginsWith(rest, part.tokens);
    std::optional<size_t> length = part.tokens.size();
    if (!unchanged) {
      if (!part.mayDiffer) return std::nullopt;
      const auto known = lengths.find(part.spelling);
      length =
          known != lengths.end() ? known->second : lengthOfValue(std::span(parts_).subspan(index + 1), rest);
      if (!length || *length > rest.size()) return std::nullopt;
      if (std::ranges::all_of(part.placeholders, [](const Placeholder& p) { return p.ordinal == 0; }))
        lengths[part.spelling] = *length;
    }
    if (part.mayDiffer && !values.add(part, unchanged ? part.spelling : spell(rest.first(*length))))
      return std::nullopt;
    covered += *length;
  }
  return TemplateMatch{covered, std::move(values).replacements()};
}

std::optional<size_t> Template::lengthOfValue(std::span<const TokenGroup> rest,
                                              std::span<const TokenRef> source) {
  // Of two placeholders in a row, the second is taken to be one token long.
  constexpr size_t lookahead = 4;
  const auto goesOnAt = [&](size_t at) {
    if (rest.empty()) return at > 0 && (at == source.size() || source[at].startsLine);
    for (size_t index = 0; index < std::min(lookahead, rest.size()); ++index) {
      if (at >= source.size()) return false;
      const bool unchanged = beginsWith(source.subspan(at), rest[index].tokens);
      if (!unchanged && (!rest[index].mayDiffer || index > 0)) return rest[index].mayDiffer;
      at += unchanged ? rest[index].tokens.size() : 1;
    }
    return true;
  };
  // A value has no bracket without its partner. This is where the last of its brackets ends.
  size_t bracketsEnd = 0;
  for (size_t length = 1; length <= std::min(longestValue, source.size()); ++length) {
    const TokenRef& last = source[length - 1];
    if ((length > 1 && last.startsLine) || (last.closesBracket() && last.span.end > bracketsEnd)) break;
    if (last.opensBracket())
      bracketsEnd = std::max(bracketsEnd, last.partner() ? last.partner().span.end : npos);
    if (last.span.end >= bracketsEnd && goesOnAt(length)) return length;
  }
  return goesOnAt(0) ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace oclsp
