// What a hover says about one of the user's symbols.
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/doc_comment.hpp"
#include "lsp/ide/hover/hover.hpp"

namespace oclsp::ide {
namespace {

using analysis::FileSymbols;

constexpr size_t shownBytes = 2000;
constexpr size_t shownMembers = 64;

std::string code(std::string_view text) {
  const std::string shown = printable(replaceAll(text.substr(0, shownBytes + 4), "\r\n", "\n"));
  return markdownBlock(text.size() > shownBytes + 4 ? shown + " ..." : shown, "c");
}

std::string bytes(uint64_t count) {
  return fmt::format("{} byte{}", count, count == 1 ? "" : "s");
}

std::string onDevice(const FileSymbols& symbols) {
  return symbols.device() ? "on " + markdownText(symbols.device()->label())
                          : "on a device with 64-bit pointers";
}

std::string describeLayout(const analysis::Layout& layout, const FileSymbols& symbols) {
  uint64_t padding = 0;
  std::string table = "offset  size\n";
  for (size_t index = 0; index < layout.members.size(); ++index) {
    const analysis::Member& member = layout.members[index];
    padding += member.paddingAfter;
    if (index == shownMembers) table += fmt::format("{:14}and {} more\n", "", layout.members.size() - index);
    if (index >= shownMembers) continue;
    table += fmt::format("{:6}{:6}  {};\n", member.offset, member.size, member.declaration);
    if (member.paddingAfter > 0) {
      table += fmt::format("{:6}{:6}  // padding\n", member.offset + member.size, member.paddingAfter);
    }
  }
  std::string text = fmt::format("Size {}, alignment {}", bytes(layout.size), layout.alignment);
  if (padding > 0) text += ", padding " + bytes(padding);
  text += ", " + onDevice(symbols) + ".";
  return layout.members.empty() ? text : text + "\n\n" + markdownBlock(trim(table), "c");
}

std::string describeMember(const analysis::Member& member, const FileSymbols& symbols) {
  std::string text =
      fmt::format("Offset {}, size {}, alignment {}", member.offset, bytes(member.size), member.alignment);
  if (member.paddingAfter > 0) text += fmt::format(", then {} of padding", bytes(member.paddingAfter));
  return text + ", " + onDevice(symbols) + ".";
}

std::string withoutSpace(std::string text) {
  std::erase_if(text, isSpace);
  return text;
}

std::string describeSymbol(const FileSymbols& symbols, const analysis::Symbol& symbol,
                           const std::optional<std::string>& expansion) {
  const bool isMacro = symbol.kind == analysis::SymbolKind::Macro;
  std::vector<std::string> parts{code((isMacro ? "#define " : "") + symbol.declaration)};
  if (!symbol.underlyingType.empty()) parts.push_back("That is " + markdownCode(symbol.underlyingType) + ".");
  parts.push_back(analysis::commentAsMarkdown(documentationOf(symbols, symbol)));
  if (!symbols.locate(symbol.firstDeclaration.name))
    parts.emplace_back("From the prelude or the build options.");
  if (expansion == symbol.name) {
    parts.emplace_back("It stays as it is here, since an `#undef` has removed it or it expands to itself.");
  } else if (expansion && !expansion->empty() &&
             withoutSpace(symbol.name + *expansion) != withoutSpace(symbol.declaration)) {
    parts.push_back("Expands to\n\n" + code(*expansion));
  }
  if (symbol.layout) parts.push_back(describeLayout(*symbol.layout, symbols));
  if (symbol.member) parts.push_back(describeMember(*symbol.member, symbols));
  for (std::string& part : parts) part = std::string(trim(part));
  std::erase(parts, "");
  return join(parts, "\n\n");
}

}  // namespace

void hoverOnSymbol(analysis::Analysis& analysis, const Cursor& cursor, const Responder<HoverText>& done) {
  done.keep(analysis.nameAt(cursor.source(), cursor.offset, [done](const analysis::NameAt& name) {
    if (name.symbol == nullptr) return done({});
    done({describeSymbol(*name.fileSymbols, *name.symbol, name.expansion), name.span});
  }));
}

}  // namespace oclsp::ide
