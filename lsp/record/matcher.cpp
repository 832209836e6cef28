#include "lsp/record/matcher.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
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

/// A file, in one of the forms in which a host may pass it on.
struct Needle {
  std::string path;
  const TemplateText& file;
  std::vector<Token> tokens;
  std::set<std::string> droppedIncludes;
};

Needle withoutIncludes(Needle needle) {
  const std::vector<IncludeLine> lines = includeLinesOf(needle.file.text, needle.tokens);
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
  /// The names in `#include` lines that the host replaced with a file. The path is empty where the name leads
  /// to it from the including file.
  std::map<std::string, std::string> inlined;

  auto rank() const {
    return std::tuple(tokens.size(), -std::ssize(replacements), droppedIncludes.empty(), verbatim);
  }
};

bool contradict(const std::map<std::string, std::string>& some,
                const std::map<std::string, std::string>& others) {
  return std::ranges::any_of(some, [&](const auto& word) {
    const auto other = others.find(word.first);
    return other != others.end() && other->second != word.second;
  });
}

bool liesBeside(const std::string& path, const std::string& includer, const std::string& name) {
  return canonicalPath(joinPath(parentOf(includer), name)) == path;
}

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
      if (fits) {
        matches_.push_back({span, needle.path, needle.droppedIncludes,
                            contains(text_, trim(needle.file.text)), needle.file.escapes});
        addPiece(matches_.back());
      }
      from = fits ? found.end() : found.begin() + 1;
    }
  }

  /// The names of the files that were found since the last call, which others may include.
  std::set<std::string> takeNewNames() { return std::exchange(newNames_, {}); }

  /// Looks for the file with files that were found before in place of its `#include` lines.
  void lookForExpanded(const Needle& needle) {
    if (gaps_.empty()) return;
    const std::vector<IncludeLine> includes = includeLinesOf(needle.file.text, needle.tokens);
    for (size_t begin = 0; begin < tokens_.size(); ++begin) {
      const std::optional<Match> match = isSeam(begin) ? expandAt(begin, needle, includes) : std::nullopt;
      if (!match || !addPiece(*match)) continue;
      // Without a gap, the host may as well have joined the files, which also suits headers without guards.
      const auto fills = [&](Span gap) { return gap.begin < match->tokens.end && begin < gap.end; };
      if (std::ranges::any_of(gaps_, fills)) matches_.push_back(*match);
    }
  }

  /// Looks only in the text that no file has accounted for as it is.
  void lookForFilledIn(const Needle& needle, const Template& pattern) {
    for (const Span gap : gaps_) {
      for (size_t begin = gap.begin; begin < gap.end; ++begin) {
        if (!isSeam(begin)) continue;
        auto filled = pattern.fillFrom(std::span(tokens_).subspan(begin, gap.end - begin));
        if (!filled || !isSeam(begin + filled->length)) continue;
        filled->replacements.insert(needle.file.escapes.begin(), needle.file.escapes.end());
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
    gaps_.clear();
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
    std::map<std::string, std::string> inlined;
    size_t covered = 0;
    for (const auto& [begin, match] : bestMatches()) {
      // A word has one value in a unit, so a template that is filled in twice stays text the second time.
      if (contradict(match->replacements, source.replacements)) continue;
      appendGenerated(source.fragments, {covered, begin});
      source.fragments.push_back({match->path});
      source.droppedIncludes.insert(match->droppedIncludes.begin(), match->droppedIncludes.end());
      source.replacements.insert(match->replacements.begin(), match->replacements.end());
      inlined.insert(match->inlined.begin(), match->inlined.end());
      for (const Match& other : matches_) {
        if (other.tokens.begin == begin && other.rank() == match->rank() &&
            other.replacements == match->replacements && other.droppedIncludes == match->droppedIncludes) {
          source.copies[match->path].insert(other.path);
        }
      }
      covered = match->tokens.end;
    }
    appendGenerated(source.fragments, {covered, tokens_.size()});
    for (const auto& [name, path] : inlined) {
      // A host that pastes each header once drops the later lines that name it.
      source.droppedIncludes.erase(name);
      if (!path.empty()) source.inlinedHeaders[name] = path;
    }
    return source;
  }

 private:
  /// Whether one file can end and another begin before this token.
  bool isSeam(size_t index) const {
    return index == 0 || index == tokens_.size() || tokens_[index].startsLine || tokens_[index - 1].is(";") ||
           tokens_[index - 1].is("}");
  }

  /// Returns whether it is new.
  bool addPiece(const Match& match) {
    std::vector<Match>& pieces = pieces_[match.tokens.begin];
    const auto isSame = [&](const Match& known) {
      return known.tokens.end == match.tokens.end && known.path == match.path;
    };
    if (std::ranges::any_of(pieces, isSame)) return false;
    pieces.push_back(match);
    newNames_.emplace(fileNameOf(match.path));
    return true;
  }

  /// The longest file of that name that was found at this token, or null.
  const Match* headerAt(size_t begin, const std::string& includer, const std::string& name) const {
    const auto pieces = pieces_.find(begin);
    if (pieces == pieces_.end()) return nullptr;
    const auto rank = [&](const Match& piece) {
      return std::pair(piece.tokens.size(), liesBeside(piece.path, includer, name));
    };
    const Match* best = nullptr;
    for (const Match& piece : pieces->second) {
      if (fileNameOf(piece.path) != fileNameOf(name)) continue;
      if (best == nullptr || rank(*best) < rank(piece)) best = &piece;
    }
    return best;
  }

  /// Hosts put these around what they paste in.
  size_t afterLineDirectives(size_t index) const {
    while (index + 1 < tokens_.size() && tokens_[index].is("#") && tokens_[index + 1].is("line")) {
      ++index;
      while (index < tokens_.size() && !tokens_[index].startsLine) ++index;
    }
    return index;
  }

  /// Each `#include` line may have been kept, expanded or dropped, and at least one was expanded.
  std::optional<Match> expandAt(size_t begin, const Needle& needle,
                                std::span<const IncludeLine> includes) const {
    size_t end = begin;
    const auto take = [&](size_t from, size_t to) {
      const auto wanted = std::span(needle.tokens).subspan(from, to - from);
      const bool agrees = wanted.size() <= tokens_.size() - end &&
                          std::ranges::equal(wanted, std::span(tokens_).subspan(end, wanted.size()), {},
                                             &Token::spelling, &Token::spelling);
      if (agrees) end += wanted.size();
      return agrees;
    };
    Match match{.replacements = needle.file.escapes};
    size_t next = 0;
    for (const IncludeLine& line : includes) {
      if (!take(std::exchange(next, line.tokens.end), line.tokens.begin)) return std::nullopt;
      if (take(line.tokens.begin, line.tokens.end)) continue;
      const Match* header = headerAt(afterLineDirectives(end), needle.path, line.name);
      end = afterLineDirectives(header != nullptr ? header->tokens.end : end);
      if (header == nullptr) {
        match.droppedIncludes.insert(line.name);
        continue;
      }
      match.inlined[line.name] = liesBeside(header->path, needle.path, line.name) ? "" : header->path;
      match.inlined.insert(header->inlined.begin(), header->inlined.end());
      match.droppedIncludes.insert(header->droppedIncludes.begin(), header->droppedIncludes.end());
      match.replacements.insert(header->replacements.begin(), header->replacements.end());
    }
    if (match.inlined.empty() || !take(next, needle.tokens.size()) || !isSeam(end)) return std::nullopt;
    match.tokens = {begin, end};
    match.path = needle.path;
    return match;
  }

  /// Longer matches win over those that they overlap. By their first token.
  std::map<size_t, const Match*> bestMatches() {
    std::ranges::stable_sort(matches_, std::greater(), &Match::rank);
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
  /// What may stand for an `#include` line, by its first token.
  std::map<size_t, std::vector<Match>> pieces_;
  std::set<std::string> newNames_;
};

/// Holds one file at a time, since a workspace may be large.
void visitNeedles(const std::vector<Candidate>& candidates, const std::function<void(const Needle&)>& visit) {
  for (const Candidate& candidate : candidates) {
    std::string text = decodeFile(readFile(candidate.contentPath, limits::sourceBytes).bytes.value_or(""));
    text = replaceAll(unwrap(text).value_or(text), "\r\n", "\n");
    size_t plainPlaceholders = 0;
    for (const Formatting formatting : {Formatting::Replace, Formatting::Percent, Formatting::Braces}) {
      const TemplateText file = readTemplate(text, formatting, fileNameOf(candidate.path));
      if (formatting == Formatting::Replace) {
        plainPlaceholders = file.placeholders.size();
      } else if (file.escapes.empty() &&
                 (formatting == Formatting::Braces || file.placeholders.size() == plainPlaceholders)) {
        continue;
      }
      const Needle whole{candidate.path, file, tokensOf(file.text)};
      visit(whole);
      if (const Needle bare = withoutIncludes(whole); !bare.droppedIncludes.empty()) visit(bare);
    }
  }
}

using Haystacks = std::map<std::string_view, Haystack>;
/// The paths of the files that include one of that name.
using Includers = std::map<std::string, std::set<std::string>>;

bool findGaps(Haystacks& haystacks) {
  bool hasGaps = false;
  for (auto& [source, haystack] : haystacks) hasGaps = haystack.findGaps() || hasGaps;
  return hasGaps;
}

/// Works outwards from the innermost headers, one level of includes in each round.
void lookForExpanded(Haystacks& haystacks, const std::vector<Candidate>& candidates, Includers includers) {
  for (;;) {
    std::set<std::string> paths;
    for (auto& [source, haystack] : haystacks) {
      for (const std::string& name : haystack.takeNewNames())
        paths.insert(includers[name].begin(), includers[name].end());
    }
    if (paths.empty()) return;
    std::vector<Candidate> round = candidates;
    std::erase_if(round, [&](const Candidate& candidate) { return !paths.contains(candidate.path); });
    visitNeedles(round, [&](const Needle& needle) {
      if (!needle.droppedIncludes.empty()) return;
      for (auto& [source, haystack] : haystacks) haystack.lookForExpanded(needle);
    });
  }
}

}  // namespace

std::map<std::string_view, MatchedSource> matchSources(const std::set<std::string_view>& sources,
                                                       const std::vector<Candidate>& candidates) {
  Haystacks haystacks;
  for (const std::string_view source : sources) haystacks.try_emplace(source, normalise(std::string(source)));

  Includers includers;
  visitNeedles(candidates, [&](const Needle& needle) {
    for (const std::string& name : needle.droppedIncludes)
      includers[std::string(fileNameOf(name))].insert(needle.path);
    for (auto& [source, haystack] : haystacks) haystack.lookFor(needle);
  });
  if (findGaps(haystacks)) lookForExpanded(haystacks, candidates, std::move(includers));
  if (findGaps(haystacks)) {
    visitNeedles(candidates, [&](const Needle& needle) {
      const Template pattern(needle.file, needle.tokens);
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
