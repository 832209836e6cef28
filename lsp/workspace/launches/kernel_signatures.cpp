#include "lsp/workspace/launches/kernel_signatures.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

bool isParameterQualifier(std::string_view word) {
  return findWord(
             "global local constant private const volatile restrict restrict__ read_only write_only "
             "read_write struct",
             word.substr(word.starts_with("__") ? 2 : 0)) != npos;
}

/// Empty unless it is plainly one parameter: qualifiers, a type and a name.
std::optional<SignatureParameter> parameterIn(const SourceFile& file, TokenRange tokens) {
  std::vector<std::string> words;
  for (TokenRef token = tokens.front(); token && token.span.begin < tokens.span().end;
       token = token.nextSibling()) {
    if (token.is("__attribute__")) {
      token = token.next();
    } else if (token.kind == TokenKind::Identifier) {
      if (!isParameterQualifier(token.spelling)) words.emplace_back(token.spelling);
    } else if (!token.isAnyOf({"*", "["})) {
      return std::nullopt;
    }
  }
  if (words.size() == 3 && words[0] == "unsigned") words = {"u" + words[1], words[2]};
  if (words.size() != 2 || tokens.hasAnyOf({"#"})) return std::nullopt;
  const std::string spelled = oneLine(file.code(tokens.span()));
  const std::vector<std::string_view> parts = split(spelled, ' ');
  return SignatureParameter{join(std::vector<std::string>(parts.begin(), parts.end()), " "),
                            tokens.hasAnyOf({"*", "["}) ? ""
                            : words[0] == "unsigned"    ? "uint"
                                                        : words[0],
                            tokens.hasAnyOf({"local", "__local"})};
}

/// The parts of the code for which the host may pass other text, in order.
std::vector<Span> uncertainSpansIn(const SourceFile& file) {
  std::vector<Span> spans;
  for (size_t index = 0; file.hostString() && index < file.hostString()->pieces.size(); ++index) {
    if (file.hostString()->pieces[index].isUncertain()) spans.push_back(file.codeOfPiece(index));
  }
  return spans;
}

bool touches(const std::vector<Span>& spans, Span span) {
  const auto found = std::ranges::lower_bound(spans, span.begin, {}, &Span::end);
  return found != spans.end() && found->begin <= span.end;
}

std::optional<std::vector<SignatureParameter>> parametersIn(const SourceFile& file, const TokenRef& open,
                                                            const std::vector<Span>& uncertain) {
  if (open.inside().hasAnyOf({"#"})) return std::nullopt;
  // A field may hold any number of parameters, unless it stands for a type.
  for (const Span field : uncertain) {
    if (!Span{open.span.end, open.partner().span.begin}.covers(field)) continue;
    if (field.size() == 0 || file.tokens().after(field.end).isAnyOf({",", ")"})) return std::nullopt;
  }
  std::vector<SignatureParameter> parameters;
  if (open.inside().size() == 1 && open.next().is("void")) return parameters;
  for (const TokenRange tokens : open.arguments()) {
    std::optional<SignatureParameter> parameter = parameterIn(file, tokens);
    if (!parameter) return std::nullopt;
    if (touches(uncertain, tokens.span()) && !parameter->type.empty()) parameter->type = "?";
    parameters.push_back(std::move(*parameter));
  }
  return parameters;
}

}  // namespace

KernelSignatures kernelSignaturesIn(const SourceFile& file) {
  KernelSignatures found;
  const TokenBuffer& tokens = file.tokens();
  std::set<std::string_view> macros;
  for (const Directive& directive : tokens.directives()) {
    if (directive.kind == DirectiveKind::Define) macros.insert(directive.subject);
    if (directive.kind != DirectiveKind::Include) continue;
    const std::string_view operand = file.code(directive.operand);
    const size_t end = operand.find_first_of("\">", 1);
    if (end != npos && contains("\"<", operand.substr(0, 1)))
      found.includes.emplace_back(operand.substr(1, end - 1));
    found.mayHaveOthers = found.mayHaveOthers || end == npos || isIdentifierChar(operand.front());
  }
  const std::vector<Span> uncertain = uncertainSpansIn(file);
  const bool hasGaps =
      (file.wrapping() && !file.wrapping()->unknownText.empty()) ||
      (file.hostString() && std::ranges::any_of(file.hostString()->pieces, [](const StringPiece& piece) {
         return piece.kind > PieceKind::Assumed;
       }));
  size_t plainHeads = 0;
  for (const FunctionShape& function : file.outline().functions) {
    if (!function.isKernel || function.body.size() == 0) continue;
    const TokenRef name = tokens.at(function.name.begin);
    const bool isMade = macros.contains(name.spelling) || name.next().partner().next().is("(") ||
                        touches(uncertain, name.span);
    if (isMade || !name.next().is("(")) continue;
    const bool isPlain = name.previous().isAnyOf({"void", "kernel", "__kernel", ")"}) &&
                         !isInCapitals(name.spelling) && !contains(name.spelling, "$");
    plainHeads +=
        isPlain && tokens.in({function.extent.begin, name.span.begin}).hasAnyOf({"kernel", "__kernel"}) ? 1
                                                                                                        : 0;
    found.kernels.push_back({std::string(name.spelling), file.id(), file.locate(name.span).span,
                             hasGaps ? std::nullopt : parametersIn(file, name.next(), uncertain)});
  }
  const auto keywords = std::ranges::count_if(tokens.all(), [](const TokenRef& token) {
    return token.kind == TokenKind::Identifier && namesKernelQualifier(token.spelling) &&
           (token.inDirective() || !token.enclosing());
  });
  found.mayHaveOthers =
      found.mayHaveOthers || hasGaps || !file.outline().balanced || std::cmp_not_equal(keywords, plainHeads);
  return found;
}

}  // namespace oclsp
