#include "lsp/record/matcher.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/record/template.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/wrappers.hpp"

namespace oclsp {
namespace {

/// A host that joins files as bytes leaves their byte-order marks in the middle, and may count a final NUL.
std::string normalise(std::string bytes) {
  std::erase(bytes, '\0');
  const std::string text = decodeFile(replaceAll(bytes, "\xEF\xBB\xBF", ""));
  return replaceAll(text, "\r\n", "\n");
}

struct IncludeLine {
  Span tokens;
  std::string name;
};

/// Only those that spell a name.
std::vector<IncludeLine> includeLinesOf(std::string_view text, std::span<const Token> tokens) {
  std::vector<IncludeLine> lines;
  for (size_t begin = 0; begin + 2 < tokens.size(); ++begin) {
    if (!tokens[begin].startsLine || !tokens[begin].is("#") || !tokens[begin + 1].is("include")) continue;
    size_t end = begin + 3;
    while (end < tokens.size() && !tokens[end].startsLine) ++end;
    const size_t first = tokens[begin + 2].span.begin;
    const std::string_view name = text.substr(first, tokens[end - 1].span.end - first);
    if (name.size() > 2 && (name[0] == '"' || name[0] == '<')) {
      lines.push_back({{begin, end}, std::string(name.substr(1, name.size() - 2))});
    }
  }
  return lines;
}

/// A file, with or without its `#include` lines.
struct Needle {
  std::string path;
  std::string_view text;
  std::vector<Token> tokens;
  std::set<std::string> droppedIncludes;
};

Needle withoutIncludes(Needle needle) {
  const std::vector<IncludeLine> lines = includeLinesOf(needle.text, needle.tokens);
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const auto first = needle.tokens.begin() + static_cast<ptrdiff_t>(line->tokens.begin);
    needle.tokens.erase(first, first + static_cast<ptrdiff_t>(line->tokens.size()));
    needle.droppedIncludes.insert(line->name);
  }
  return needle;
}

struct Match {
  Span tokens;
  std::string path;
  std::set<std::string> droppedIncludes;
  /// Comments and spacing agree too.
  bool verbatim = false;
  std::map<std::string, std::string> replacements;
};

/// A source, and the places where files were found in it. Its tokens point into it, so it stays in place.
class Haystack {
 public:
  explicit Haystack(std::string text) : text_(std::move(text)), tokens_(tokensOf(text_)) {}
  Haystack(const Haystack&) = delete;
  Haystack& operator=(const Haystack&) = delete;

  void lookFor(const Needle& needle) {
    if (needle.tokens.empty()) return;
    for (auto from = tokens_.begin();;) {
      const auto found = std::ranges::search(std::ranges::subrange(from, tokens_.end()), needle.tokens, {},
                                             &Token::spelling, &Token::spelling);
      if (found.empty()) return;
      const auto begin = static_cast<size_t>(found.begin() - tokens_.begin());
      const Span span{begin, begin + found.size()};
      const bool fits = isSeam(span.begin) && isSeam(span.end);
      if (fits)
        matches_.push_back({span, needle.path, needle.droppedIncludes, contains(text_, trim(needle.text))});
      from = fits ? found.end() : found.begin() + 1;
    }
  }

  /// Looks only in the text that no file has accounted for as it is.
  void lookForFilledIn(const Needle& needle, const Template& pattern) {
    for (const Span gap : gaps_) {
      for (size_t begin = gap.begin; begin < gap.end; ++begin) {
        if (!isSeam(begin)) continue;
        auto filled = pattern.fillFrom(std::span(tokens_).subspan(begin, gap.end - begin));
        if (!filled || !isSeam(begin + filled->length)) continue;
        matches_.push_back({{begin, begin + filled->length},
                            needle.path,
                            needle.droppedIncludes,
                            false,
                            std::move(filled->replacements)});
      }
    }
  }

  /// Returns whether there are any.
  bool findGaps() {
    size_t covered = 0;
    for (const auto& [begin, match] : bestMatches()) {
      if (covered < begin) gaps_.push_back({covered, begin});
      covered = match->tokens.end;
    }
    if (covered < tokens_.size()) gaps_.push_back({covered, tokens_.size()});
    return !gaps_.empty();
  }

  void takeIncludesAsFiles(const std::function<std::string(const std::string&)>& fileFor) {
    for (const IncludeLine& line : includeLinesOf(text_, tokens_)) {
      if (std::string path = fileFor(line.name); !path.empty())
        matches_.push_back({line.tokens, std::move(path)});
    }
  }

  MatchedSource result() {
    MatchedSource source;
    size_t covered = 0;
    for (const auto& [begin, match] : bestMatches()) {
      appendGenerated(source.fragments, {covered, begin});
      source.fragments.push_back({match->path});
      source.droppedIncludes.insert(match->droppedIncludes.begin(), match->droppedIncludes.end());
      source.replacements.insert(match->replacements.begin(), match->replacements.end());
      covered = match->tokens.end;
    }
    appendGenerated(source.fragments, {covered, tokens_.size()});
    return source;
  }

 private:
  /// Whether one file can end and another begin before this token.
  bool isSeam(size_t index) const {
    return index == 0 || index == tokens_.size() || tokens_[index].startsLine || tokens_[index - 1].is(";") ||
           tokens_[index - 1].is("}");
  }

  /// Longer matches win over those that they overlap. By their first token.
  std::map<size_t, const Match*> bestMatches() {
    std::ranges::stable_sort(matches_, std::greater(), [](const Match& match) {
      return std::tuple(match.tokens.size(), -std::ssize(match.replacements), match.droppedIncludes.empty(),
                        match.verbatim);
    });
    std::map<size_t, const Match*> best;
    for (const Match& match : matches_) {
      const auto after = best.lower_bound(match.tokens.end);
      if (after == best.begin() || std::prev(after)->second->tokens.end <= match.tokens.begin) {
        best[match.tokens.begin] = &match;
      }
    }
    return best;
  }

  /// Leaves out the comments at both ends, which may belong to the files beside it.
  void appendGenerated(std::vector<Fragment>& fragments, Span tokens) const {
    if (tokens.size() == 0) return;
    const size_t begin = tokens_[tokens.begin].span.begin;
    fragments.push_back({{}, text_.substr(begin, tokens_[tokens.end - 1].span.end - begin)});
  }

  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Match> matches_;
  std::vector<Span> gaps_;
};

/// Holds one file at a time, since a workspace may be large.
void visitNeedles(const std::vector<Candidate>& candidates, const std::function<void(const Needle&)>& visit) {
  for (const Candidate& candidate : candidates) {
    std::string text = decodeFile(readFile(candidate.contentPath, limits::sourceBytes).bytes.value_or(""));
    text = replaceAll(unwrap(text).value_or(text), "\r\n", "\n");
    const Needle whole{candidate.path, text, tokensOf(text)};
    visit(whole);
    if (const Needle bare = withoutIncludes(whole); !bare.droppedIncludes.empty()) visit(bare);
  }
}

}  // namespace

std::map<std::string_view, MatchedSource> matchSources(const std::set<std::string_view>& sources,
                                                       const std::vector<Candidate>& candidates) {
  std::map<std::string_view, Haystack> haystacks;
  for (const std::string_view source : sources) haystacks.try_emplace(source, normalise(std::string(source)));

  visitNeedles(candidates, [&](const Needle& needle) {
    for (auto& [source, haystack] : haystacks) haystack.lookFor(needle);
  });
  bool hasGaps = false;
  for (auto& [source, haystack] : haystacks) hasGaps = haystack.findGaps() || hasGaps;
  if (hasGaps) {
    visitNeedles(candidates, [&](const Needle& needle) {
      const Template pattern(needle.text, needle.tokens);
      for (auto& [source, haystack] : haystacks) haystack.lookForFilledIn(needle, pattern);
    });
  }

  std::map<std::string_view, MatchedSource> matched;
  for (auto& [source, haystack] : haystacks) matched[source] = haystack.result();
  return matched;
}

std::vector<Fragment> splitAtIncludes(std::string_view text,
                                      const std::function<std::string(const std::string&)>& fileFor) {
  Haystack haystack{std::string(text)};
  haystack.takeIncludesAsFiles(fileFor);
  return haystack.result().fragments;
}

}  // namespace oclsp
