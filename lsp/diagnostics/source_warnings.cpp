#include "lsp/diagnostics/source_warnings.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/lexer.hpp"
#include "lsp/source/source_file.hpp"
#include "lsp/source/wrappers.hpp"

namespace oclsp {
namespace {

enum class SavedAs { Plain, Utf8WithMark, Utf16, Utf32, EightBitCode, EndsInCtrlZ };

/// Compilers pass over such bytes in comments and strings.
bool hasInvalidToken(std::string_view bytes) {
  if (isValidUtf8(bytes)) return false;
  Lexer lexer(bytes);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    // The text of a directive such as `#error` or `#pragma` is free too.
    if (token.startsLine && token.is("#")) {
      const Token name = lexer.next();
      if (!name.is("error") && !name.is("warning") && !name.is("pragma")) continue;
      while (!Lexer(lexer).next().startsLine) lexer.next();
    } else if (token.kind == TokenKind::Identifier && !isValidUtf8(token.spelling)) {
      return true;
    }
  }
  return false;
}

SavedAs formOf(std::string_view bytes) {
  const auto zeros = std::ranges::count(bytes.substr(0, 4), '\0');
  if (zeros == 3 || bytes.starts_with(std::string_view("\xFF\xFE\0\0", 4)) ||
      bytes.starts_with(std::string_view("\0\0\xFE\xFF", 4)))
    return SavedAs::Utf32;
  if (zeros == 2 || bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return SavedAs::Utf16;
  if (hasInvalidToken(bytes)) return SavedAs::EightBitCode;
  if (bytes.ends_with('\x1A')) return SavedAs::EndsInCtrlZ;
  return bytes.starts_with("\uFEFF") ? SavedAs::Utf8WithMark : SavedAs::Plain;
}

/// An editor sends text and not bytes, so even an open file is read from the disk, once for each version.
SavedAs savedFormOf(const std::string& path) {
  static std::map<std::string, std::pair<FileStamp, SavedAs>> known;
  if (!isAbsolute(path)) return SavedAs::Plain;
  auto& [stamp, form] = known[path];
  if (const FileStamp now = stampOf(path); std::exchange(stamp, now) != now)
    form = formOf(readFile(path, limits::sourceBytes).bytes.value_or(""));
  return form;
}

/// Empty if a compiler takes the bytes.
std::string refusalOf(SavedAs form, bool followsText) {
  switch (form) {
    case SavedAs::Utf8WithMark:
      if (!followsText) break;
      return "this file is saved as UTF-8 with a byte-order mark, which a driver refuses once the host puts "
             "text before it. Save it without the mark";
    case SavedAs::Utf16:
    case SavedAs::Utf32:
      return fmt::format(
          "this file is saved as UTF-{}, which a driver refuses unless the host converts it. Save it as "
          "UTF-8",
          form == SavedAs::Utf16 ? 16 : 32);
    case SavedAs::EightBitCode:
      return "this file is saved in an 8-bit encoding such as Latin-1 or Windows-1252, whose special "
             "characters a driver refuses outside comments and strings. Save it as UTF-8";
    case SavedAs::EndsInCtrlZ:
      return "this file ends in the DOS end-of-file byte, Ctrl-Z, which a driver refuses. Remove it";
    case SavedAs::Plain:
      break;
  }
  return {};
}

}  // namespace

std::vector<Diagnostic> sourceWarnings(const Assembly& unit) {
  std::vector<Diagnostic> warnings;
  const std::vector<Fragment>& fragments = unit.unit.fragments;
  for (const SourcePtr& file : unit.map.sources) {
    const std::string& path = file->path();
    const std::string_view text = file->text()->view();
    const auto fragment = std::ranges::find(fragments, path, &Fragment::path);
    std::string refusal =
        refusalOf(savedFormOf(path), fragment != fragments.begin() && fragment != fragments.end());
    // The bytes of a wrapped file go to the host's compiler.
    if (!refusal.empty() && unit.reads(path) && !unwrap(text)) {
      warnings.push_back({.severity = Severity::Warning,
                          .location = topOf(path, file->text()),
                          .message = std::move(refusal),
                          .code = "encoding"});
    }
    if (file->codeText() == file->text() || !unit.reads(path)) continue;
    for (const Span directive : directivesTakenByHost(text)) {
      warnings.push_back({.severity = Severity::Warning,
                          .location = {path, file->text(), directive},
                          .message = "the host's preprocessor takes this directive, so the driver never gets "
                                     "it. Write \\n before and after it, or use a raw string",
                          .code = "host-directive"});
    }
  }
  return warnings;
}

}  // namespace oclsp
