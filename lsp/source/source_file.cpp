#include "lsp/source/source_file.hpp"

#include <algorithm>
#include <optional>

#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/outline_update.hpp"
#include "lsp/source/wrappers.hpp"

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

}  // namespace

SourceFile::SourceFile(std::string path, TextPtr text, const Replacements& replacements,
                       const SourceFile* earlier)
    : path_(std::move(path)), text_(std::move(text)), code_(withoutStrayBytes(text_)) {
  if (auto unwrapped = unwrap(code())) code_ = makeText(std::move(*unwrapped));
  replaceWords(replacements);
  auto updated =
      earlier != nullptr ? updatedOutline(earlier->outline(), earlier->code(), code()) : std::nullopt;
  outline_ = updated ? std::move(*updated) : outlineOf(code());
}

// A key `FILE:WORD` holds only in the files of that name, and `FILE:WORD:3` for its third use there.
void SourceFile::replaceWords(const Replacements& replacements) {
  const std::string_view original = code();
  std::vector<std::pair<Span, const Replacements::value_type*>> found;
  const std::string inThisFile = std::string(fileNameOf(path_)) + ":";
  for (const auto& entry : replacements) {
    const std::string_view key = entry.first;
    const std::string_view word =
        key.substr(!path_.empty() && key.starts_with(inThisFile) ? inThisFile.size() : 0);
    for (size_t at = 0; (at = findWord(original, word, at)) != npos; ++at)
      found.emplace_back(Span{at, at + word.size()}, &entry);
  }
  if (found.empty()) return;
  // Of two words that start together, the longer wins.
  std::ranges::sort(found, {},
                    [](const auto& match) { return std::pair(match.first.begin, npos - match.first.end); });
  std::string result;
  size_t copied = 0;
  std::map<std::string_view, size_t> uses;
  for (const auto& [span, entry] : found) {
    if (span.begin < copied || result.size() > limits::programBytes) continue;
    const std::string keyOfUse = entry->first + ":" + std::to_string(++uses[entry->first]);
    const auto ofThisUse =
        entry->first.starts_with(inThisFile) ? replacements.find(keyOfUse) : replacements.end();
    const std::string* replacement = ofThisUse != replacements.end() ? &ofThisUse->second : &entry->second;
    result.append(original.substr(copied, span.begin - copied));
    replaced_.push_back({span, {result.size(), result.size() + replacement->size()}});
    result.append(*replacement);
    copied = span.end;
  }
  code_ = makeText(std::move(result.append(original.substr(copied))));
}

Location SourceFile::locate(Span codeSpan) const {
  const auto toText = [&](size_t offset, bool isEnd) {
    const auto after = std::ranges::upper_bound(
        replaced_, offset, {}, [&](const Replaced& word) { return word.inCode.begin + (isEnd ? 1 : 0); });
    if (after == replaced_.begin()) return offset;
    const Replaced& word = *std::prev(after);
    if (offset >= word.inCode.end) return word.inText.end + (offset - word.inCode.end);
    return isEnd ? word.inText.end : word.inText.begin;
  };
  const size_t begin = toText(codeSpan.begin, false);
  return {path_, text_, {begin, std::max(begin, toText(codeSpan.end, true))}};
}

size_t SourceFile::codeOffset(size_t textOffset) const {
  const auto after = std::ranges::upper_bound(replaced_, textOffset, {},
                                              [](const Replaced& word) { return word.inText.begin; });
  if (after == replaced_.begin()) return textOffset;
  const Replaced& word = *std::prev(after);
  return textOffset >= word.inText.end ? word.inCode.end + (textOffset - word.inText.end) : word.inCode.begin;
}

}  // namespace oclsp
