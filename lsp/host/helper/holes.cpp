#include "lsp/host/helper/holes.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/strings.hpp"
#include "lsp/host/helper/values.hpp"
#include "lsp/host/needs.hpp"

namespace oclsp::host {
namespace {

constexpr const char* someInteger = "4";
constexpr const char* someReal = "4.0";
constexpr const char* someType = "float";

/// What the program's words say about the values that it needs.
class ProgramWords {
 public:
  explicit ProgramWords(const TokenBuffer& tokens) : tokens_(tokens) {}

  /// The most telling need among the macro's uses.
  Need of(std::string_view macro) {
    if (uses_.empty()) {
      for (const TokenRef token : tokens_.all()) {
        if (token.kind == TokenKind::Identifier) uses_[token.spelling].push_back(token);
      }
    }
    std::optional<Need> most;
    for (const TokenRef& use : uses_[macro]) {
      const bool isAliased = use.previous().previous().is("define") && use.inDirective();
      if (const Need need = isAliased ? Need::Code : needOf(use); need != Need::Code)
        most = std::max(need, most.value_or(need));
    }
    return most.value_or(Need::Number);
  }

  /// An integer type for a program that works on bits and shows no sign of real numbers.
  const std::string& type() {
    const auto isReal = [](const Token& token) {
      return token.spelling.starts_with("float") ||
             token.isAnyOf({"double", "sqrt", "exp", "log", "sin", "cos", "pow", "fabs", "fma", "mad"}) ||
             (token.kind == TokenKind::Number && contains(token.spelling, "."));
    };
    if (type_.empty())
      type_ = tokens_.all().hasAnyOf({"<<", ">>", "^", "|", "~", "<<=", ">>=", "^=", "|=", "&="}) &&
                      std::ranges::none_of(tokens_.all(), isReal)
                  ? "int"
                  : someType;
    return type_;
  }

 private:
  std::string type_;
  const TokenBuffer& tokens_;
  std::map<std::string_view, std::vector<TokenRef>> uses_;
};

std::string nameFrom(std::string_view label) {
  std::string name;
  std::ranges::copy_if(label, std::back_inserter(name), isIdentifierChar);
  return (name.empty() || isDigit(name.front()) ? "x" : "") + name + "_";
}

std::optional<std::string> valueFor(Need need, std::string_view label) {
  switch (need) {
    case Need::Code:
      return std::nullopt;
    case Need::Nothing:
      return "";
    case Need::Operator:
      return "+";
    case Need::Lane:
      return "x";
    case Need::Number:
      return someInteger;
    case Need::Name:
      return nameFrom(label);
    case Need::Type:
      break;
  }
  return someType;
}

/// For a field that is only a part of its token.
std::string valueWithin(std::string_view prefix, std::string_view suffix, const StringPiece& field,
                        std::string_view hint) {
  const std::string_view stem = prefix.substr(prefix.rfind('_') + 1);
  if (prefix.empty() && (suffix == "f" || suffix == "F")) return someReal;
  if (prefix.empty() && isAmong(lowercase(suffix), "u l ul lu")) return someInteger;
  if (prefix.empty() && (isAmong(suffix, "2 3 4 8 16") || suffix == "$")) return someType;
  if (prefix == "$" && hint.empty()) return "";
  if (prefix == "read_image" || prefix == "write_image") return "f";
  if (!prefix.empty() && !isIdentifierChar(prefix.front())) return someInteger;
  const bool converts = prefix.starts_with("convert_") || prefix.starts_with("as_");
  if (converts && stem.empty()) return someType;
  const bool takesWidth = ((converts || stem == prefix) && (isScalarType(stem) || stem == "$")) ||
                          prefix.starts_with("vload") || prefix.starts_with("vstore");
  if (takesWidth || (!prefix.empty() && isDigit(prefix.front()))) return someInteger;
  return nameFrom(field.label);
}

}  // namespace

std::vector<StringPiece> withHolesFilled(const FlatText& program) {
  std::vector<StringPiece> pieces = program.pieces();
  const std::string_view text = program.text();
  const TokenBuffer tokens(text);
  ProgramWords uses(tokens);
  for (size_t index = 0; index < pieces.size(); ++index) {
    StringPiece& field = pieces[index];
    if (field.kind != PieceKind::Open) continue;
    const size_t at = program.startOf(index);
    const TokenRef token = tokens.at(at);
    const std::string hint = std::exchange(field.text, "");
    const bool namesHeader = token.inDirective() && tokens.directiveAt(at)->kind == DirectiveKind::Include;
    if (!token || token.kind == TokenKind::String || namesHeader) {
      // In a comment or a string any text will do.
      field.kind = namesHeader ? PieceKind::Unknown : PieceKind::Replaced;
      continue;
    }
    const std::string_view prefix = text.substr(token.span.begin, at - token.span.begin);
    const std::string_view suffix = text.substr(at + 1, token.span.end - at - 1);
    const bool isMacroBody = token.inDirective() && token.previous().previous().is("define") && !token.next();
    const Need need = isMacroBody ? uses.of(token.previous().spelling) : needOf(token);
    std::optional<std::string> value;
    // Code that is put right before other code is no part of its first word.
    const Token following{TokenKind::Identifier, {}, suffix.substr(suffix.rfind('$') + 1)};
    const bool isCode = hint == codeHint || isQualifier(following) || isTypeWord(following) ||
                        (need == Need::Code && token.spelling.find_first_not_of('$') == npos && hint.empty());
    if (isCode) {
      value = std::nullopt;
    } else if (token.span.size() > 1) {
      value = need == Need::Type && prefix.empty() && suffix.find_first_not_of("$0123456789") == npos
                  ? someType
                  : valueWithin(prefix, suffix, field, hint);
    } else if (hint == realHint || hint == integerHint) {
      value = hint == realHint && !text.substr(at + 1).starts_with('.') ? someReal : someInteger;
    } else {
      value = valueFor(need, field.label);
    }
    field.kind = value ? PieceKind::Assumed : PieceKind::Unknown;
    field.text = value == someType ? uses.type() : value.value_or("");
  }
  return pieces;
}

std::string valueForMacro(const FlatText& program, std::string_view macro, std::string_view hint) {
  if (hint == realHint || hint == integerHint) return hint == realHint ? someReal : someInteger;
  const TokenBuffer tokens(program.text());
  ProgramWords uses(tokens);
  const std::string value = valueFor(uses.of(macro), macro).value_or(someInteger);
  return value == someType ? uses.type() : value;
}

}  // namespace oclsp::host
