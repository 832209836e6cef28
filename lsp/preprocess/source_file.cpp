#include "lsp/preprocess/source_file.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Offsets stay as they are. A NUL would end the source early on some drivers, a byte-order mark is an error
/// anywhere but at the very start, and DOS editors end a file with Ctrl-Z.
TextPtr withoutStrayBytes(TextPtr text) {
  const std::string_view original = text->view();
  std::optional<std::string> cleaned;
  const auto put = [&](size_t offset, std::string_view bytes) {
    if (!cleaned) cleaned = std::string(original);
    cleaned->replace(offset, bytes.size(), bytes);
  };
  if (original.starts_with("\uFEFF")) put(0, "   ");
  if (original.ends_with('\x1A')) put(original.size() - 1, " ");
  for (size_t at = 0; (at = original.find('\0', at)) != npos; ++at) put(at, " ");
  for (size_t at = 0; (at = original.find('\r', at)) != npos; ++at) {
    if (!original.substr(at).starts_with("\r\n")) put(at, "\n");
  }
  return cleaned ? makeText(std::move(*cleaned)) : std::move(text);
}

/// A key `FILE:WORD` holds only in the files of that name, and `FILE:WORD:3` for its third use there.
std::vector<Substitution> wordsToReplace(std::string_view code, const SourceId& id,
                                         const Replacements& replacements) {
  std::vector<std::pair<Span, const Replacements::value_type*>> found;
  const std::string inThisFile = std::string(id.name()) + ":";
  for (const auto& entry : replacements) {
    const std::string_view key = entry.first;
    const std::string_view word =
        key.substr(!id.empty() && key.starts_with(inThisFile) ? inThisFile.size() : 0);
    for (size_t at = 0; (at = findWord(code, word, at)) != npos; ++at)
      found.emplace_back(Span{at, at + word.size()}, &entry);
  }
  // Of two words that start together, the longer wins.
  std::ranges::sort(found, {},
                    [](const auto& match) { return std::pair(match.first.begin, npos - match.first.end); });
  std::vector<Substitution> result;
  size_t bytes = 0;
  std::map<std::string_view, size_t> uses;
  for (const auto& [span, entry] : found) {
    if ((!result.empty() && span.begin < result.back().span.end) || bytes > limits::programBytes) continue;
    const std::string keyOfUse = entry->first + ":" + std::to_string(++uses[entry->first]);
    const auto ofThisUse =
        entry->first.starts_with(inThisFile) ? replacements.find(keyOfUse) : replacements.end();
    result.push_back({span, ofThisUse != replacements.end() ? ofThisUse->second : entry->second});
    bytes += result.back().text.size();
  }
  return result;
}

}  // namespace

SourceFile::SourceFile(SourceId id, TextPtr text, const Replacements& replacements,
                       const std::optional<SourceRegion>& region)
    : id_(std::move(id)), text_(std::move(text)), code_(text_) {
  if (region) {
    std::vector<Substitution> substitutions{{{0, region->span.begin}, ""}};
    substitutions.insert(substitutions.end(), region->substitutions.begin(), region->substitutions.end());
    substitute(substitutions, region->span.end);
  }
  code_ = withoutStrayBytes(code_);
  // Holding these lets the outline share them, if the steps between change nothing.
  const auto written = TokenBuffer::of(code_);
  if (!region) wrapping_ = readWrapping(*written);
  if (wrapping_) code_ = wrapping_->code;
  if (const auto words = wordsToReplace(code(), id_, replacements); !words.empty())
    substitute(words, code().size());
  outline_ = outlineOf(*TokenBuffer::of(code_));
}

const TokenBuffer& SourceFile::tokens() const {
  std::call_once(lexed_, [this] { tokens_ = TokenBuffer::of(code_); });
  return *tokens_;
}

void SourceFile::substitute(const std::vector<Substitution>& substitutions, size_t end) {
  std::vector<Replaced>& pass = passes_.emplace_back();
  std::string result;
  size_t copied = 0;
  for (const auto& [span, text] : substitutions) {
    result += code({copied, span.begin});
    pass.push_back({span, {result.size(), result.size() + text.size()}});
    result += text;
    copied = span.end;
  }
  code_ = makeText(std::move(result.append(code({copied, end}))));
}

Location SourceFile::locate(Span span) const {
  for (auto pass = passes_.rbegin(); pass != passes_.rend(); ++pass) {
    const auto undo = [&](size_t offset, bool isEnd) {
      const auto next = std::ranges::upper_bound(
          *pass, offset, {}, [&](const Replaced& each) { return each.after.begin + (isEnd ? 1 : 0); });
      if (next == pass->begin()) return offset;
      const auto& [before, after] = *std::prev(next);
      if (offset >= after.end) return before.end + (offset - after.end);
      return isEnd ? before.end : before.begin;
    };
    const size_t begin = undo(span.begin, false);
    span = {begin, std::max(begin, undo(span.end, true))};
  }
  return {id_, text_, span};
}

size_t SourceFile::codeOffset(size_t offset) const {
  for (const std::vector<Replaced>& pass : passes_) {
    const auto next =
        std::ranges::upper_bound(pass, offset, {}, [](const Replaced& each) { return each.before.begin; });
    if (next == pass.begin()) continue;
    const auto& [before, after] = *std::prev(next);
    offset = offset >= before.end ? after.end + (offset - before.end) : after.begin;
  }
  return std::min(offset, code_->size());
}

}  // namespace oclsp
