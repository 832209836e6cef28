#include "lsp/language/declarations.hpp"

#include <algorithm>
#include <utility>

#include "lsp/source/lexer.hpp"

namespace oclsp::language {
namespace {

std::vector<Declaration> outermostFirst(std::vector<Declaration> declarations) {
  std::ranges::stable_sort(declarations, {}, [](const Declaration& declaration) {
    return declaration.mayHaveMembers() ? declaration.extent.begin : declaration.span.begin;
  });
  return declarations;
}

/// Finds types, enumerators and variables in the code between two functions.
template <typename Add>
void scanBetweenFunctions(std::string_view code, Span span, Add add) {
  using enum SymbolKind;
  Lexer lexer(code.substr(0, span.end), span.begin);
  Token previous;
  Token beforePrevious;
  int depth = 0;
  bool inDirective = false;
  bool inTypedef = false;
  bool inEnum = false;
  bool inValue = false;
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.startsLine) inDirective = token.is("#");
    if (inDirective) continue;
    const bool named = previous.kind == TokenKind::Identifier;
    if (token.is("{") && depth == 0) {
      inEnum = previous.is("enum") || beforePrevious.is("enum");
      if (named && (beforePrevious.is("struct") || beforePrevious.is("union") || beforePrevious.is("enum"))) {
        add(previous.span, inEnum ? Enum : beforePrevious.is("union") ? Union : Struct);
      }
    } else if (inEnum && depth == 1 && token.kind == TokenKind::Identifier &&
               (previous.is("{") || previous.is(","))) {
      add(token.span, Enumerator);
    } else if (depth == 0 && named && !inValue &&
               (token.is("=") || token.is("[") || (inTypedef && token.is(";")))) {
      add(previous.span, inTypedef ? Typedef : Variable);
    }
    if (token.is("{") || token.is("(") || token.is("[")) ++depth;
    if (token.is("}") || token.is(")") || token.is("]")) depth = std::max(depth - 1, 0);
    if (depth == 0) {
      inTypedef = (inTypedef || token.is("typedef")) && !token.is(";");
      inValue = (inValue || token.is("=")) && !token.is(";") && !token.is(",");
      inEnum = false;
    }
    beforePrevious = std::exchange(previous, token);
  }
}

}  // namespace

bool Declaration::mayHaveMembers() const {
  using enum SymbolKind;
  return kind == Struct || kind == Union || kind == Enum || kind == Typedef;
}

std::vector<Declaration> declarationsIn(const Survey& survey, const std::string& path) {
  const SourceFile* file = survey.assembly().fileAt(path);
  std::vector<Declaration> declarations;
  for (const Use& use : survey.usesIn(path)) {
    const Symbol& symbol = *use.symbol;
    if (use.role() == Role::Reference || isLocal(symbol) || symbol.name == file->outline().guard) continue;
    const bool namesRecord =
        symbol.kind == SymbolKind::Typedef && symbol.layout && !symbol.layout->members.empty();
    declarations.push_back({symbol.name, namesRecord ? SymbolKind::Struct : symbol.kind,
                            symbol.kind == SymbolKind::Macro ? symbol.signature.label : symbol.declaration,
                            use.span, use.extent});
  }
  return outermostFirst(std::move(declarations));
}

std::vector<Declaration> declarationsIn(const SourceFile& file) {
  std::vector<Declaration> declarations;
  const auto addWithExtent = [&](Span name, SymbolKind kind, Span extent) {
    declarations.push_back({std::string(file.code(name)), kind, kind == SymbolKind::Kernel ? "kernel" : "",
                            file.locate(name).span, file.locate(extent).span});
  };
  const auto add = [&](Span name, SymbolKind kind) { addWithExtent(name, kind, name); };
  size_t from = 0;
  for (const FunctionShape& function : file.outline().functions) {
    if (function.extent.begin > from) scanBetweenFunctions(file.code(), {from, function.extent.begin}, add);
    from = function.extent.end;
    if (function.body.size() == 0) continue;
    addWithExtent(function.name, function.isKernel ? SymbolKind::Kernel : SymbolKind::Function,
                  function.extent);
  }
  scanBetweenFunctions(file.code(), {from, file.code().size()}, add);
  for (const Directive& directive : file.outline().directives) {
    if (directive.kind != DirectiveKind::Define || directive.operand.size() == 0) continue;
    const Token name = Lexer(file.code(), directive.operand.begin).next();
    if (name.kind == TokenKind::Identifier && !name.is(file.outline().guard)) {
      addWithExtent(name.span, SymbolKind::Macro, directive.span);
    }
  }
  return outermostFirst(std::move(declarations));
}

int lspSymbolKind(SymbolKind kind) {
  enum {
    Class = 5,
    Method = 6,
    Field = 8,
    Enum = 10,
    Function = 12,
    Variable,
    Constant,
    EnumMember = 22,
    Struct
  };
  switch (kind) {
    case SymbolKind::Kernel:
      return Method;
    case SymbolKind::Function:
      return Function;
    case SymbolKind::Field:
      return Field;
    case SymbolKind::Struct:
    case SymbolKind::Union:
      return Struct;
    case SymbolKind::Enum:
      return Enum;
    case SymbolKind::Enumerator:
      return EnumMember;
    case SymbolKind::Typedef:
      return Class;
    case SymbolKind::Macro:
      return Constant;
    default:
      return Variable;
  }
}

}  // namespace oclsp::language
