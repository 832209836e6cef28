#include "lsp/record/matcher.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "lsp/host/wrappers.hpp"
#include "lsp/record/template.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {
namespace {

/// A host that joins files as bytes leaves their byte-order marks in the middle, and may count a final NUL.
std::string normalise(std::string bytes) {
  std::erase(bytes, '\0');
  return replaceAll(toValidUtf8(replaceAll(bytes, "\uFEFF", "")), "\r\n", "\n");
}

struct IncludeLine {
  Span tokens;
  std::string name;
};

/// The directives whose name is `word`, as ranges of indexes into `tokens`, which are all those of `buffer`.
std::vector<Span> directivesNamed(std::string_view word, const TokenBuffer& buffer,
                                  std::span<const TokenRef> tokens) {
  std::vector<Span> found;
  for (const Directive& directive : buffer.directives()) {
    const TokenRange words = buffer.wordsOf(directive);
    if (!words.front().is(word)) continue;
    const auto hash = std::ranges::partition_point(
        tokens, [&](const Token& token) { return token.span.begin < directive.span.begin; });
    const auto begin = static_cast<size_t>(hash - tokens.begin());
    found.push_back({begin, begin + 1 + words.size()});
  }
  return found;
}

/// Only those that spell a name.
std::vector<IncludeLine> includeLinesOf(const TokenBuffer& buffer, std::span<const TokenRef> tokens) {
  std::vector<IncludeLine> lines;
  for (const Span line : directivesNamed("include", buffer, tokens)) {
    if (line.size() < 3) continue;
    const size_t first = tokens[line.begin + 2].span.begin;
    const std::string_view name = buffer.text().substr(first, tokens[line.end - 1].span.end - first);
    if (name.size() > 2 && (name[0] == '"' || name[0] == '<'))
      lines.push_back({line, std::string(name.substr(1, name.size() - 2))});
  }
  return lines;
}

/// A file, in one of the forms in which a host may pass it on.
struct CandidateText {
  Path path;
  const TemplateText& file;
  std::vector<TokenRef> tokens;
  std::vector<IncludeLine> includes;
  std::set<std::string> droppedIncludes;
};

CandidateText withoutIncludes(CandidateText candidate) {
  const std::vector<IncludeLine> lines = std::exchange(candidate.includes, {});
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const auto first = candidate.tokens.begin() + static_cast<ptrdiff_t>(line->tokens.begin);
    candidate.tokens.erase(first, first + static_cast<ptrdiff_t>(line->tokens.size()));
    candidate.droppedIncludes.insert(line->name);
  }
  return candidate;
}

struct Match {
  Span tokens;
  Path path;
  std::set<std::string> droppedIncludes;
  /// Comments and spacing agree too.
  bool verbatim = false;
  std::map<std::string, std::string> replacements;
  /// The names in `#include` lines that the host replaced with a file. The path is empty where the name leads
  /// to it from the including file.
  std::map<std::string, Path> inlined;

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

bool liesBeside(const Path& path, const Path& includer, const std::string& name) {
  return (includer.parent() / name).canonical() == path;
}

/// A source, and the places where files were found in it. Its tokens point into it, so it stays in place.
class SearchedSource {
 public:
  explicit SearchedSource(std::string text)
      : text_(std::move(text)),
        buffer_(text_),
        tokens_(tokensOf(buffer_)),
        lineDirectives_(directivesNamed("line", buffer_, tokens_)) {}
  SearchedSource(const SearchedSource&) = delete;
  SearchedSource& operator=(const SearchedSource&) = delete;

  void lookFor(const CandidateText& candidate) {
    if (candidate.tokens.empty()) return;
    for (auto from = tokens_.begin();;) {
      const auto found = std::ranges::search(std::ranges::subrange(from, tokens_.end()), candidate.tokens, {},
                                             &Token::spelling, &Token::spelling);
      if (found.empty()) return;
      const auto begin = static_cast<size_t>(found.begin() - tokens_.begin());
      const Span span{begin, begin + found.size()};
      const bool fits = isBoundary(span.begin) && isBoundary(span.end);
      if (fits) {
        matches_.push_back({span, candidate.path, candidate.droppedIncludes,
                            contains(text_, trim(candidate.file.text)), candidate.file.escapes});
        addPiece(matches_.back());
      }
      from = fits ? found.end() : found.begin() + 1;
    }
  }

  /// The names of the files that were found since the last call, which others may include.
  std::set<std::string> takeNewNames() { return std::exchange(newNames_, {}); }

  /// Looks for the file with files that were found before in place of its `#include` lines.
  void lookForExpanded(const CandidateText& candidate) {
    if (gaps_.empty()) return;
    for (size_t begin = 0; begin < tokens_.size(); ++begin) {
      const std::optional<Match> match = isBoundary(begin) ? expandAt(begin, candidate) : std::nullopt;
      if (!match || !addPiece(*match)) continue;
      // If whole files already cover these tokens, they are recorded as joined and not as included. That
      // builds the same text, even where a header has no guard.
      const auto fills = [&](Span gap) { return gap.begin < match->tokens.end && begin < gap.end; };
      if (std::ranges::any_of(gaps_, fills)) matches_.push_back(*match);
    }
  }

  /// Looks for the file as a template, but only in the text that no unchanged file accounts for.
  void lookForFilledIn(const CandidateText& candidate, const Template& pattern) {
    for (const Span gap : gaps_) {
      for (size_t begin = gap.begin; begin < gap.end; ++begin) {
        if (!isBoundary(begin)) continue;
        auto filled = pattern.fillFrom(std::span(tokens_).subspan(begin, gap.end - begin));
        if (!filled || !isBoundary(begin + filled->length)) continue;
        filled->replacements.insert(candidate.file.escapes.begin(), candidate.file.escapes.end());
        matches_.push_back({{begin, begin + filled->length},
                            candidate.path,
                            candidate.droppedIncludes,
                            false,
                            std::move(filled->replacements)});
      }
    }
  }

  /// Finds the runs of tokens that no file accounts for, and returns whether there are any.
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

  void takeIncludesAsFiles(const std::function<Path(const std::string&)>& fileFor) {
    for (const IncludeLine& line : includeLinesOf(buffer_, tokens_)) {
      if (Path path = fileFor(line.name); !path.empty()) matches_.push_back({line.tokens, std::move(path)});
    }
  }

  MatchedSource result() {
    MatchedSource source;
    std::map<std::string, Path> inlined;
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
  bool isBoundary(size_t index) const {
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
    newNames_.emplace(match.path.fileName());
    return true;
  }

  /// The longest file of that name that was found at this token, or null.
  const Match* headerAt(size_t begin, const Path& includer, const std::string& name) const {
    const auto pieces = pieces_.find(begin);
    if (pieces == pieces_.end()) return nullptr;
    const auto rank = [&](const Match& piece) {
      return std::pair(piece.tokens.size(), liesBeside(piece.path, includer, name));
    };
    const Match* best = nullptr;
    for (const Match& piece : pieces->second) {
      if (piece.path.fileName() != fileNameOf(name)) continue;
      if (best == nullptr || rank(*best) < rank(piece)) best = &piece;
    }
    return best;
  }

  /// Hosts put these around what they paste in.
  size_t afterLineDirectives(size_t index) const {
    for (auto line = std::ranges::lower_bound(lineDirectives_, index, {}, &Span::begin);
         line != lineDirectives_.end() && line->begin == index; ++line)
      index = line->end;
    return index;
  }

  /// Each `#include` line may have been kept, expanded or dropped, and at least one was expanded.
  std::optional<Match> expandAt(size_t begin, const CandidateText& candidate) const {
    size_t end = begin;
    const auto take = [&](size_t from, size_t to) {
      const auto wanted = std::span(candidate.tokens).subspan(from, to - from);
      const bool agrees = wanted.size() <= tokens_.size() - end &&
                          std::ranges::equal(wanted, std::span(tokens_).subspan(end, wanted.size()), {},
                                             &Token::spelling, &Token::spelling);
      if (agrees) end += wanted.size();
      return agrees;
    };
    Match match{.replacements = candidate.file.escapes};
    size_t next = 0;
    for (const IncludeLine& line : candidate.includes) {
      if (!take(std::exchange(next, line.tokens.end), line.tokens.begin)) return std::nullopt;
      if (take(line.tokens.begin, line.tokens.end)) continue;
      const Match* header = headerAt(afterLineDirectives(end), candidate.path, line.name);
      end = afterLineDirectives(header != nullptr ? header->tokens.end : end);
      if (header == nullptr) {
        match.droppedIncludes.insert(line.name);
        continue;
      }
      match.inlined[line.name] = liesBeside(header->path, candidate.path, line.name) ? Path() : header->path;
      match.inlined.insert(header->inlined.begin(), header->inlined.end());
      match.droppedIncludes.insert(header->droppedIncludes.begin(), header->droppedIncludes.end());
      match.replacements.insert(header->replacements.begin(), header->replacements.end());
    }
    if (match.inlined.empty() || !take(next, candidate.tokens.size()) || !isBoundary(end))
      return std::nullopt;
    match.tokens = {begin, end};
    match.path = candidate.path;
    return match;
  }

  /// The matches that do not overlap a longer one, keyed by their first token.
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
  void appendGenerated(std::vector<MatchedPiece>& fragments, Span tokens) const {
    if (tokens.size() == 0) return;
    const size_t begin = tokens_[tokens.begin].span.begin;
    fragments.push_back({{}, text_.substr(begin, tokens_[tokens.end - 1].span.end - begin)});
  }

  std::string text_;
  TokenBuffer buffer_;
  std::vector<TokenRef> tokens_;
  std::vector<Span> lineDirectives_;
  std::vector<Match> matches_;
  std::vector<Span> gaps_;
  /// What may stand for an `#include` line, by its first token.
  std::map<size_t, std::vector<Match>> pieces_;
  std::set<std::string> newNames_;
};

/// Holds one file at a time, since a workspace may be large.
void visitCandidateTexts(const std::vector<CandidateFile>& candidates,
                         const std::function<void(const CandidateText&)>& visit) {
  for (const CandidateFile& candidate : candidates) {
    std::string text = readText(candidate.contentPath, limits::sourceBytes).text.value_or("");
    text = replaceAll(unwrap(text).value_or(text), "\r\n", "\n");
    size_t plainPlaceholders = 0;
    for (const Formatting formatting : {Formatting::Replace, Formatting::Percent, Formatting::Braces}) {
      const TemplateText file = readTemplate(text, formatting, candidate.path.fileName());
      if (formatting == Formatting::Replace) {
        plainPlaceholders = file.placeholders.size();
      } else if (file.escapes.empty() &&
                 (formatting == Formatting::Braces || file.placeholders.size() == plainPlaceholders)) {
        continue;
      }
      const TokenBuffer buffer(file.text);
      CandidateText whole{candidate.path, file, tokensOf(buffer)};
      whole.includes = includeLinesOf(buffer, whole.tokens);
      visit(whole);
      if (const CandidateText bare = withoutIncludes(whole); !bare.droppedIncludes.empty()) visit(bare);
    }
  }
}

using SearchedSources = std::map<std::string_view, SearchedSource>;
/// The paths of the files that include one of that name.
using Includers = std::map<std::string, std::set<Path>>;

bool findGaps(SearchedSources& hostSources) {
  bool hasGaps = false;
  for (auto& [source, hostSource] : hostSources) hasGaps = hostSource.findGaps() || hasGaps;
  return hasGaps;
}

/// Works outwards from the innermost headers, one level of includes in each round.
void lookForExpanded(SearchedSources& hostSources, const std::vector<CandidateFile>& candidates,
                     Includers includers) {
  for (;;) {
    std::set<Path> paths;
    for (auto& [source, hostSource] : hostSources) {
      for (const std::string& name : hostSource.takeNewNames())
        paths.insert(includers[name].begin(), includers[name].end());
    }
    if (paths.empty()) return;
    std::vector<CandidateFile> round = candidates;
    std::erase_if(round, [&](const CandidateFile& candidate) { return !paths.contains(candidate.path); });
    visitCandidateTexts(round, [&](const CandidateText& candidate) {
      if (!candidate.droppedIncludes.empty()) return;
      for (auto& [source, hostSource] : hostSources) hostSource.lookForExpanded(candidate);
    });
  }
}

}  // namespace

std::map<std::string_view, MatchedSource> matchSources(const std::set<std::string_view>& sources,
                                                       const std::vector<CandidateFile>& candidates) {
  SearchedSources hostSources;
  for (const std::string_view source : sources)
    hostSources.try_emplace(source, normalise(std::string(source)));

  Includers includers;
  visitCandidateTexts(candidates, [&](const CandidateText& candidate) {
    for (const std::string& name : candidate.droppedIncludes)
      includers[std::string(fileNameOf(name))].insert(candidate.path);
    for (auto& [source, hostSource] : hostSources) hostSource.lookFor(candidate);
  });
  if (findGaps(hostSources)) lookForExpanded(hostSources, candidates, std::move(includers));
  if (findGaps(hostSources)) {
    visitCandidateTexts(candidates, [&](const CandidateText& candidate) {
      const Template pattern(candidate.file, candidate.tokens);
      for (auto& [source, hostSource] : hostSources) hostSource.lookForFilledIn(candidate, pattern);
    });
  }

  std::map<std::string_view, MatchedSource> matched;
  for (auto& [source, hostSource] : hostSources) matched[source] = hostSource.result();
  return matched;
}

std::vector<MatchedPiece> splitAtIncludes(std::string_view text,
                                          const std::function<Path(const std::string&)>& fileFor) {
  SearchedSource hostSource{std::string(text)};
  hostSource.takeIncludesAsFiles(fileFor);
  return hostSource.result().fragments;
}

}  // namespace oclsp
