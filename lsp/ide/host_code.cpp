#include "lsp/ide/host_code.hpp"

#include <algorithm>
#include <map>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"

namespace oclsp::ide {
namespace {

StringTokenKind colourOf(const TokenRef& token) {
  using enum StringTokenKind;
  if (token.startsDirective() || token.previous().startsDirective()) return Directive;
  if (token.kind == TokenKind::Number) return Number;
  if (token.kind == TokenKind::String || token.kind == TokenKind::Character) return String;
  if (token.kind != TokenKind::Identifier) return Plain;
  constexpr std::string_view keywords =
      "break case const continue default do else enum extern for goto if inline restrict return sizeof "
      "static struct switch typedef union volatile while";
  if (findWord(keywords, token.spelling) != npos) return Keyword;
  if (token.isAnyOf({"void", "unsigned", "signed"})) return Type;
  const builtins::Builtin* builtin =
      token.previous().isAnyOf({".", "->"}) ? nullptr : builtins::find(token.spelling);
  if (builtin == nullptr || builtin->kind == builtins::Kind::Function)
    return token.next().is("(") ? Function : Plain;
  if (builtin->kind == builtins::Kind::Type) return Type;
  return builtin->kind == builtins::Kind::Qualifier || builtin->kind == builtins::Kind::Keyword ? Keyword
                                                                                                : Constant;
}

/// Adds the parts of `code` that are written in the host's text. `piece` is the first that may hold any.
void addToken(std::map<Span, StringTokenKind>& tokens, const SourceFile& region, size_t& piece, Span code,
              StringTokenKind kind) {
  const std::vector<StringPiece>& pieces = region.hostString()->pieces;
  while (piece < pieces.size() && region.codeOfPiece(piece).end <= code.begin) ++piece;
  for (size_t index = piece; index < pieces.size() && region.codeOfPiece(index).begin < code.end; ++index) {
    const Span made = region.codeOfPiece(index);
    const size_t begin = pieces[index].span.begin;
    if (pieces[index].kind != PieceKind::Copied) continue;
    tokens.try_emplace({begin + std::max(code.begin, made.begin) - made.begin,
                        begin + std::min(code.end, made.end) - made.begin},
                       kind);
  }
}

}  // namespace

std::vector<AssumedValue> assumedValuesIn(Project& project, const HostFile& host) {
  std::map<Span, AssumedValue> values;
  for (const ProgramPtr& program : project.programsFor(host.document())) {
    const Unit& unit = program->units.front();
    const SourcePtr region = host.load(unit.source, unit.replacements);
    if (!region) continue;
    for (const StringPiece& piece : region->hostString()->pieces) {
      if (piece.kind == PieceKind::Assumed)
        values.try_emplace(piece.span, AssumedValue{piece.span, piece.text, piece.key()});
    }
  }
  return collect(values, [](const auto& entry) { return entry.second; });
}

std::vector<StringToken> tokensInStrings(const HostFile& host) {
  std::map<Span, StringTokenKind> tokens;
  for (const SourceId& id : host.regions()) {
    const SourcePtr region = host.load(id);
    size_t piece = 0;
    for (const TokenRef token : region->tokens().all())
      addToken(tokens, *region, piece, token.span, colourOf(token));
    piece = 0;
    for (const Span comment : region->tokens().comments())
      addToken(tokens, *region, piece, comment, StringTokenKind::Comment);
  }
  std::vector<StringToken> apart;
  for (const auto& [span, kind] : tokens) {
    if (apart.empty() || apart.back().span.end <= span.begin) apart.push_back({span, kind});
  }
  return apart;
}

std::vector<Span> servedSpansIn(const HostFile& host) {
  std::vector<Span> spans = collect(host.facts().mentions, &KernelMention::name);
  for (const HostString& string : host.facts().strings) {
    for (const StringPiece& piece : string.pieces) {
      if (piece.isLiteral() || piece.kind == PieceKind::Assumed) spans.push_back(piece.span);
    }
  }
  return mergeSpans(std::move(spans));
}

std::optional<Edit> editInLiteral(const SourceFile& region, const Edit& edit) {
  const std::vector<StringPiece>& pieces = region.hostString()->pieces;
  // An insertion goes with what it follows, unless it begins a line.
  const bool leansForward = edit.span.begin == 0 || isSpace(region.code()[edit.span.begin - 1]);
  std::optional<Edit> found;
  for (size_t index = 0; index < pieces.size() && (!found || leansForward); ++index) {
    const StringPiece& piece = pieces[index];
    const Span made = region.codeOfPiece(index);
    const bool isCopied = piece.kind == PieceKind::Copied;
    if (!piece.isLiteral() || !made.covers(edit.span) || (!isCopied && edit.span.size() > 0)) continue;
    const size_t begin = isCopied                        ? piece.span.begin + (edit.span.begin - made.begin)
                         : edit.span.begin == made.begin ? piece.span.begin
                                                         : piece.span.end;
    if (const std::optional<std::string> text = piece.quoting.escape(edit.text))
      found = {{begin, begin + edit.span.size()}, *text};
  }
  return found;
}

const Quoting* quotingAt(const SourceFile& region, size_t offset) {
  for (const StringPiece& piece : region.hostString()->pieces) {
    if (piece.isLiteral() && piece.span.covers({offset, offset})) return &piece.quoting;
  }
  return nullptr;
}

}  // namespace oclsp::ide
