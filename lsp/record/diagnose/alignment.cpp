#include "lsp/record/diagnose/alignment.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

namespace oclsp {
namespace {

constexpr size_t shortestRun = 5;
/// Of the places where a phrase occurs, only so many are tried, which keeps the work linear.
constexpr size_t placesTried = 16;

struct TokenRun {
  size_t inSource = 0;
  size_t inCandidate = 0;
  size_t length = 0;
};

struct CandidateFit {
  size_t candidate = 0;
  std::vector<TokenRun> runs;
  /// The tokens in common, less a few for each break between runs.
  ptrdiff_t strength = 0;
  /// The same, less a part of the candidate's tokens that the source lacks.
  ptrdiff_t score = 0;
};

uint64_t phraseAt(const TokenHashes& tokens, size_t at) {
  uint64_t hash = 0;
  for (size_t i = 0; i < shortestRun; ++i) hash = hash * 0x100000001B3U + tokens[at + i];
  return hash;
}

class Aligner {
 public:
  Aligner(const TokenHashes& source, std::span<const TokenHashes* const> candidates)
      : source_(source), candidates_(candidates), origins_(source.size()) {
    for (size_t at = 0; at + shortestRun <= source.size(); ++at) phrases_[phraseAt(source, at)].push_back(at);
  }

  /// Gives the candidate that fits best its tokens, and then looks again at those that are left.
  std::vector<std::optional<TokenOrigin>> run() && {
    std::vector<size_t> open(candidates_.size());
    std::iota(open.begin(), open.end(), 0);
    while (!open.empty()) {
      std::optional<CandidateFit> best;
      std::erase_if(open, [&](size_t candidate) {
        CandidateFit fit = fitOf(candidate);
        const bool isMostOfCandidate = fit.strength * 2 >= std::ssize(*candidates_[candidate]);
        const bool isMostOfSource = fit.strength * 4 >= std::ssize(source_) * 3;
        if (fit.runs.empty() || !(isMostOfCandidate || isMostOfSource)) return true;
        if (!best || fit.score > best->score) best = std::move(fit);
        return false;
      });
      if (best) take(*best);
    }
    return std::move(origins_);
  }

 private:
  /// The longest run of free tokens that begins at `at`. Of equal ones, it is the next after `from`.
  TokenRun longestRunAt(const TokenHashes& tokens, size_t at, size_t from) const {
    TokenRun best;
    const auto found = phrases_.find(phraseAt(tokens, at));
    if (found == phrases_.end()) return best;
    const std::vector<size_t>& places = found->second;
    const size_t first = std::ranges::lower_bound(places, from) - places.begin();
    for (size_t tried = 0; tried < std::min(placesTried, places.size()); ++tried) {
      const size_t place = places[(first + tried) % places.size()];
      size_t length = 0;
      while (place + length < source_.size() && at + length < tokens.size() && !origins_[place + length] &&
             source_[place + length] == tokens[at + length])
        ++length;
      if (length > best.length) best = {place, at, length};
    }
    return best;
  }

  /// Its runs are in order in both texts.
  CandidateFit fitOf(size_t candidate) const {
    const TokenHashes& tokens = *candidates_[candidate];
    std::vector<TokenRun> runs;
    for (size_t at = 0; at + shortestRun <= tokens.size();) {
      const TokenRun run =
          longestRunAt(tokens, at, runs.empty() ? 0 : runs.back().inSource + runs.back().length);
      if (run.length >= shortestRun) runs.push_back(run);
      at += run.length >= shortestRun ? run.length : 1;
    }
    CandidateFit fit{candidate, inOrder(runs)};
    ptrdiff_t shared = 0;
    for (const TokenRun& run : fit.runs) shared += static_cast<ptrdiff_t>(run.length);
    fit.strength = shared - 2 * (std::ssize(fit.runs) - 1);
    fit.score = 4 * fit.strength - std::min(std::ssize(tokens) - shared, shared);
    return fit;
  }

  /// Where runs cross or overlap in the source, the longer stays.
  static std::vector<TokenRun> inOrder(std::vector<TokenRun> runs) {
    std::ranges::stable_sort(runs, std::greater(), &TokenRun::length);
    std::map<size_t, TokenRun> kept;
    for (TokenRun run : runs) {
      const auto after = kept.upper_bound(run.inCandidate);
      const TokenRun* before = after == kept.begin() ? nullptr : &std::prev(after)->second;
      const size_t begin = std::max(run.inSource, before != nullptr ? before->inSource + before->length : 0);
      const size_t end =
          std::min(run.inSource + run.length, after != kept.end() ? after->second.inSource : SIZE_MAX);
      if (begin >= end) continue;
      run = {begin, run.inCandidate + (begin - run.inSource), end - begin};
      kept[run.inCandidate] = run;
    }
    runs.clear();
    for (const auto& [at, run] : kept) runs.push_back(run);
    return runs;
  }

  void take(const CandidateFit& fit) {
    for (const TokenRun& run : fit.runs) {
      for (size_t i = 0; i < run.length; ++i)
        origins_[run.inSource + i] = {fit.candidate, run.inCandidate + i};
      if (&run != &fit.runs.front()) fillBetween(fit.candidate, *std::prev(&run), run);
    }
  }

  /// A short stretch between two runs is where the host has filled something in. A long one may be a file
  /// that it has pasted in.
  void fillBetween(size_t candidate, const TokenRun& before, const TokenRun& after) {
    constexpr size_t longestFilled = 40;
    const TokenHashes& tokens = *candidates_[candidate];
    const size_t begin = before.inSource + before.length;
    size_t next = before.inCandidate + before.length;
    const size_t end = std::min(after.inCandidate, next + longestFilled);
    if (next == end || after.inSource - begin > 2 * (end - next) + shortestRun) return;
    for (size_t at = begin; at < after.inSource; ++at) {
      size_t same = next;
      while (same < end && tokens[same] != source_[at]) ++same;
      if (!origins_[at]) origins_[at] = {candidate, same < end ? same : std::min(next, end - 1)};
      if (same < end) next = same + 1;
    }
  }

  const TokenHashes& source_;
  std::span<const TokenHashes* const> candidates_;
  std::vector<std::optional<TokenOrigin>> origins_;
  std::unordered_map<uint64_t, std::vector<size_t>> phrases_;
};

}  // namespace

TokenHashes hashesOf(const TokenBuffer& tokens) {
  TokenHashes hashes;
  for (const TokenRef token : tokens.all())
    hashes.push_back(static_cast<uint32_t>(std::hash<std::string_view>()(token.spelling)));
  return hashes;
}

std::vector<std::optional<TokenOrigin>> alignTokens(const TokenHashes& source,
                                                    std::span<const TokenHashes* const> candidates) {
  return Aligner(source, candidates).run();
}

}  // namespace oclsp
