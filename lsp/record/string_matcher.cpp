#include "lsp/record/string_matcher.hpp"

#include <algorithm>
#include <vector>

#include "base/encoding.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// The bytes of a text's tokens, and where each was.
struct PackedText {
  std::string bytes;
  std::vector<size_t> offsets;

  explicit PackedText(const TokenBuffer& tokens) {
    for (const TokenRef token : tokens.all()) {
      for (size_t at = token.span.begin; at < token.span.end; ++at) {
        bytes += tokens.text()[at];
        offsets.push_back(at);
      }
    }
  }

  std::string_view between(size_t begin, size_t end) const {
    const auto index = [&](size_t offset) {
      return std::ranges::lower_bound(offsets, offset) - offsets.begin();
    };
    return std::string_view(bytes).substr(index(begin), index(end) - index(begin));
  }
};

class StringMatcher {
 public:
  StringMatcher(std::string_view source, const PackedText& packed) : source_(source), packed_(packed) {}

  /// Returns how many bytes of the region's own text were found, or 0 if it does not fit.
  size_t match(const SourceFile& region) {
    const PackedText code(region.tokens());
    const std::vector<StringPiece>& pieces = region.hostString()->pieces;
    size_t begin = 0;
    for (size_t index = 0; index < pieces.size(); ++index) {
      if (!pieces[index].isUncertain() || pieces[index].kind == PieceKind::Branch) continue;
      if (!expect(code.between(begin, region.codeOfPiece(index).begin))) return 0;
      open_.push_back(&pieces[index]);
      begin = region.codeOfPiece(index).end;
    }
    if (!expect(code.between(begin, region.code().size()))) return 0;
    fill(source_.size(), result.after);
    return found_;
  }

  MatchedString result;

 private:
  bool expect(std::string_view fixed) {
    if (fixed.empty()) return true;
    const size_t at = packed_.bytes.find(fixed, next_);
    if (at == npos) return false;
    fill(packed_.offsets[at], found_ == 0 ? result.before : ignored_);
    next_ = at + fixed.size();
    found_ += fixed.size();
    return true;
  }

  /// Gives the open fields the text up to `end`. What has no field goes to `rest`.
  void fill(size_t end, std::string& rest) {
    const size_t begin = next_ == 0 ? 0 : packed_.offsets[next_ - 1] + 1;
    const std::string_view text = source_.substr(begin, end - begin);
    // Code may be a directive, which needs its line breaks.
    const bool isCode = open_.size() == 1 && open_.front()->kind != PieceKind::Assumed;
    const std::vector<std::string_view> values =
        open_.size() == 1 ? std::vector{isCode ? text : trim(text)} : split(trim(text), ' ');
    const bool fits = values.size() == open_.size() && std::ranges::all_of(open_, &StringPiece::isField);
    for (size_t index = 0; fits && index < open_.size(); ++index)
      result.values.try_emplace(open_[index]->key(), toValidUtf8(values[index]));
    if (!fits && !packed_.between(begin, end).empty()) rest = toValidUtf8(text);
    open_.clear();
  }

  std::string_view source_;
  const PackedText& packed_;
  std::vector<const StringPiece*> open_;
  std::string ignored_;
  size_t next_ = 0;
  size_t found_ = 0;
};

}  // namespace

std::vector<MatchedString> matchStrings(std::string_view source, std::span<const HostFilePtr> hosts) {
  const PackedText packed((TokenBuffer(source)));
  std::vector<MatchedString> best;
  size_t most = 1;
  for (const HostFilePtr& host : hosts) {
    for (const SourceId& region : host->regions()) {
      StringMatcher matcher(source, packed);
      const size_t found = matcher.match(*host->load(region));
      if (found < most) continue;
      if (found > most) best.clear();
      most = found;
      matcher.result.file = region.file();
      matcher.result.name = host->nameOf(region);
      best.push_back(std::move(matcher.result));
    }
  }
  return best;
}

}  // namespace oclsp
