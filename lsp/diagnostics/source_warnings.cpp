#include "lsp/diagnostics/source_warnings.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {
namespace {

/// Compilers pass over stray bytes in comments and strings, and in the text of `#error` or `#pragma`.
bool hasStrayByteInCode(std::string_view bytes) {
  if (isValidUtf8(bytes)) return false;
  const TokenBuffer tokens(bytes);
  return std::ranges::any_of(tokens.all(), [&](const Token& token) {
    if (token.kind != TokenKind::Identifier || isValidUtf8(token.spelling)) return false;
    const Directive* directive = tokens.directiveAt(token.span.begin);
    return directive == nullptr || (directive->kind != DirectiveKind::Message && directive->name != "pragma");
  });
}

/// Why a driver would refuse a file's bytes.
struct Refusal {
  /// Empty if it takes them.
  std::string message;
  bool onlyAfterOtherText = false;
};

Refusal refusalOf(const std::string& bytes) {
  const ByteOrderMark mark = byteOrderMarkOf(bytes);
  if (mark == ByteOrderMark::Utf16 || mark == ByteOrderMark::Utf32) {
    return {fmt::format(
        "this file is saved as UTF-{}, which a driver refuses unless the host converts it. Save it as UTF-8",
        mark == ByteOrderMark::Utf16 ? 16 : 32)};
  }
  // An editor may have opened a file that oclsp cannot read from the disk.
  if (const DecodedText decoded = decodeText(bytes); !decoded.text)
    return {"a driver refuses this file as it is saved: " + decoded.problem};
  if (hasStrayByteInCode(bytes)) {
    return {
        "this file is saved in an 8-bit encoding such as Latin-1 or Windows-1252, whose special "
        "characters a driver refuses outside comments and strings. Save it as UTF-8"};
  }
  if (bytes.ends_with('\x1A'))
    return {"this file ends in the DOS end-of-file byte, Ctrl-Z, which a driver refuses. Remove it"};
  if (mark == ByteOrderMark::None) return {};
  return {
      "this file is saved as UTF-8 with a byte-order mark, which a driver refuses once the host puts "
      "text before it. Save it without the mark",
      true};
}

/// An editor sends text and not bytes, so even an open file is read from the disk, once for each version.
const Refusal& refusalOfSaved(const Path& path) {
  static std::map<Path, std::pair<FileStamp, Refusal>> known;
  auto& [stamp, refusal] = known[path];
  if (const FileStamp now = stampOf(path); std::exchange(stamp, now) != now)
    refusal = refusalOf(readFile(path, limits::sourceBytes).bytes.value_or(""));
  return refusal;
}

}  // namespace

std::vector<Diagnostic> sourceWarnings(const PreparedUnit& unit) {
  std::vector<Diagnostic> warnings;
  const auto warn = [&](Location location, std::string message, std::string code) {
    if (!unit.reads(location.source)) return;
    warnings.push_back({.severity = Severity::Warning,
                        .location = std::move(location),
                        .message = std::move(message),
                        .code = std::move(code)});
  };
  const std::vector<Fragment>& fragments = unit.unit.fragments;
  for (const SourcePtr& file : unit.map.sources) {
    const SourceId& id = file->id();
    // The bytes of a wrapped file or a region go to the host's compiler, and not to a driver.
    if (file->wrapping()) {
      for (const Span directive : file->wrapping()->hostDirectives) {
        warn(
            {id, file->text(), directive},
            "the host's preprocessor takes this directive, so the driver never gets it. Write \\n before and "
            "after it, or use a raw string",
            "host-directive");
      }
    } else if (id.isFile() && !id.isRegion()) {
      const Refusal& refusal = refusalOfSaved(id.file());
      const auto fragment = std::ranges::find(fragments, id, &Fragment::source);
      const bool followsText = fragment != fragments.begin() && fragment != fragments.end();
      if (!refusal.message.empty() && (followsText || !refusal.onlyAfterOtherText))
        warn(topOf(id, file->text()), refusal.message, "encoding");
    }
  }
  return warnings;
}

}  // namespace oclsp
